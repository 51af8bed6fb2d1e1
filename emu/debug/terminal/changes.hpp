#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "emu/debug/terminal/context.hpp"

namespace gcn::debug {

/// The chosen wave before a step, to tell afterwards what changed.
class Changes {
 public:
  /// A step by source line is told in variables, and any other in registers.
  Changes(Context& context, bool in_variables);

  /// Says nothing if the focus is on another wave by now.
  void show(const Stop& stop) const;

 private:
  struct Local {
    const Variable* variable = nullptr;
    Reading reading;
  };

  void show_registers(const emu::Wave& wave) const;
  void show_variables() const;
  void show_lds(const WaveView& view) const;
  void show_stores(const WaveView& view, const std::vector<isa::AddressRange>& stores) const;

  Context& context_;
  bool in_variables_;
  WaveId id_;
  emu::Wave wave_;
  std::vector<std::byte> lds_;
  Depth depth_;
  std::vector<Local> locals_;
};

}  // namespace gcn::debug
