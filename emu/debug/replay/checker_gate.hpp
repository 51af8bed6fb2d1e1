#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "emu/exec/observer.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::debug {

/// The checker cannot be wound back, so it must see each instruction once, however often it is replayed.
/// This stands between it and the execution, and remembers when it found what.
class CheckerGate {
 public:
  /// Without a checker, the gate stays shut.
  CheckerGate(emu::Launch& launch, emu::Tool* checker);

  /// Whether the checker has been shown what happened at `time`.
  bool has_seen(uint64_t time) const { return observer_ != nullptr && time < seen_until_; }
  /// Starts again from time 0 with a fresh checker.
  void restart();
  /// Forgets what was found from `time` on, and checks no more.
  void give_up_at(uint64_t time);

  void subscribe(const emu::Site& site);
  void before(uint64_t time, const emu::Running& now, const emu::Site& site);
  void on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) {
    if (is_open_ && interests_[site.number].accesses) observer_->on_access(now, site, access);
  }
  void after(const emu::Running& now, const emu::Site& site) {
    if (is_open_ && interests_[site.number].after) observer_->after(now, site);
  }
  void barrier_releases(const emu::Workgroup& group);
  void wave_ends(const emu::Running& now);
  void group_ends(const emu::Workgroup& group);

  /// Files a finding under the latest instruction that the checker saw, and gives that one's time.
  uint64_t record(const emu::Finding& finding);
  /// The errors, by time. Notes do not stop a kernel.
  const std::multimap<uint64_t, emu::Finding>& errors() const { return errors_; }

 private:
  emu::Launch& launch_;
  emu::Tool* checker_;
  emu::Observer* observer_ = nullptr;
  std::vector<const emu::Site*> sites_;
  std::vector<emu::Interest> interests_;
  /// Looking at a workgroup makes it begin, at any time. The checker hears of it when it first runs.
  std::set<uint64_t> begun_groups_;
  std::optional<uint64_t> latest_group_;
  uint64_t seen_until_ = 0;
  bool is_open_ = false;
  std::multimap<uint64_t, emu::Finding> errors_;
};

}  // namespace gcn::debug
