#pragma once

#include <memory>
#include <vector>

#include "emu/check/options.hpp"
#include "emu/runtime/tool.hpp"

namespace gcn::check {

class CheckerTeam;

/// `--check`: finds the bugs that the hardware hides, and changes no result.
///
/// Each new finding goes to Launch::announce while its instruction is the current one. All that lasts from
/// launch to launch is in the buffers, as Buffer::initialised. `begin` may be called again to start afresh.
class Checker final : public emu::Tool {
 public:
  explicit Checker(CheckOptions options = {});
  ~Checker() override;

  Needs needs() const override { return Needs::twin; }
  emu::Observer* begin(emu::Launch& launch) override;
  std::vector<emu::Finding> end(emu::Launch& launch, emu::Execution& execution) override;

 private:
  CheckOptions options_;
  std::unique_ptr<CheckerTeam> current_;
};

}  // namespace gcn::check
