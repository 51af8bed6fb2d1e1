#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "emu/debug/session/session.hpp"
#include "emu/runtime/tool.hpp"

namespace gcn::debug {

/// The tool that hands each launch to a front end, stopped before its first instruction.
class Debugger final : public emu::Tool {
 public:
  /// Called once per launch. It serves the user until `Session::release` says how to go on; returning
  /// without one is to quit.
  using FrontEnd = std::function<void(Session&)>;

  /// `checker` may be null. It must not be attached to the launches itself, since they are replayed.
  /// Without a number of launches, any may be followed by another.
  Debugger(FrontEnd front_end, emu::Tool* checker, std::optional<uint64_t> launches,
           const HistoryLimits& limits = {})
      : front_end_(std::move(front_end)), checker_(checker), launches_left_(launches), limits_(limits) {}

  bool has_quit() const { return session_.release() == Session::Release::quit; }
  bool has_detached() const { return session_.release() == Session::Release::detach; }

  Needs needs() const override { return checker_ != nullptr ? Needs::twin_alone : Needs::any_code; }
  emu::Observer* begin(emu::Launch& launch) override;
  bool drive(emu::Launch& launch, emu::Execution& execution) override;
  void on_finding(const emu::Finding& finding) override;
  std::vector<emu::Finding> end(emu::Launch& launch, emu::Execution& execution) override;

 private:
  FrontEnd front_end_;
  emu::Tool* checker_;
  std::optional<uint64_t> launches_left_;
  HistoryLimits limits_;
  Session session_;
  /// Empty between launches, and after the front end has detached.
  std::optional<Timeline> timeline_;
};

}  // namespace gcn::debug
