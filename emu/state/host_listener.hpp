#pragma once

#include <any>
#include <optional>
#include <string>

#include "emu/state/wave.hpp"

namespace gcn::emu {

/// The host's end of the interrupt that s_sendmsg raises. It answers before the wave goes on, so that no
/// result depends on the host's timing.
class HostListener {
 public:
  /// Gives the reason if the wave has asked for what cannot be done, which ends the launch.
  virtual std::optional<std::string> on_interrupt(const Wave& wave) = 0;

  /// What it keeps outside global memory, for a snapshot. Only an earlier state may be restored.
  virtual std::any save() const = 0;
  virtual void restore(const std::any& state) = 0;

 protected:
  ~HostListener() = default;
};

}  // namespace gcn::emu
