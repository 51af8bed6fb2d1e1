#pragma once

#include <string>
#include <vector>

#include "emu/runtime/tool.hpp"

namespace gcn::cli {

/// Prints each instruction that a wave executes, with the registers and the memory that it changed.
class Trace : public emu::Tool, private emu::Observer {
 public:
  Needs needs() const override { return Needs::real_code; }
  emu::Observer* begin(emu::Launch& launch) override;
  std::vector<emu::Finding> end(emu::Launch& launch, emu::Execution& execution) override;

 private:
  emu::Interest subscribe(const emu::Site& site) override;
  void before(const emu::Running& now, const emu::Site& site) override;
  void on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) override;
  void after(const emu::Running& now, const emu::Site& site) override;

  void add_scalar_changes(const emu::Wave& wave);
  void add_vector_changes(const emu::Wave& wave, const emu::Site& site);
  void print_line();

  const emu::Launch* launch_ = nullptr;
  /// By the number of the site.
  std::vector<std::string> site_texts_;
  /// Of the instruction that is running.
  std::string line_;
  std::vector<std::string> changes_;
  emu::Wave old_;
};

}  // namespace gcn::cli
