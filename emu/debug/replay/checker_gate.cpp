#include "emu/debug/replay/checker_gate.hpp"

namespace gcn::debug {

CheckerGate::CheckerGate(emu::Launch& launch, emu::Tool* checker) : launch_(launch), checker_(checker) {
  restart();
}

void CheckerGate::restart() {
  give_up_at(0);
  begun_groups_.clear();
  latest_group_.reset();
  seen_until_ = 0;
  if (checker_ != nullptr) observer_ = checker_->begin(launch_);
  if (observer_ == nullptr) return;
  for (const emu::Site* site : sites_) interests_[site->number] = observer_->subscribe(*site);
}

void CheckerGate::give_up_at(uint64_t time) {
  errors_.erase(errors_.lower_bound(time), errors_.end());
  observer_ = nullptr;
  is_open_ = false;
}

void CheckerGate::subscribe(const emu::Site& site) {
  if (observer_ == nullptr) return;
  sites_.push_back(&site);
  if (interests_.size() <= site.number) interests_.resize(site.number + 1);
  interests_[site.number] = observer_->subscribe(site);
}

void CheckerGate::before(uint64_t time, const emu::Running& now, const emu::Site& site) {
  is_open_ = observer_ != nullptr && time >= seen_until_;
  if (!is_open_) return;
  seen_until_ = time + 1;
  const uint64_t group = now.group.residency.number;
  if (group != latest_group_ && begun_groups_.insert(group).second) observer_->group_begins(now.group);
  latest_group_ = group;
  if (interests_[site.number].before) observer_->before(now, site);
}

void CheckerGate::barrier_releases(const emu::Workgroup& group) {
  if (is_open_) observer_->barrier_releases(group);
}

void CheckerGate::wave_ends(const emu::Running& now) {
  if (is_open_) observer_->wave_ends(now);
}

void CheckerGate::group_ends(const emu::Workgroup& group) {
  if (is_open_ && begun_groups_.erase(group.residency.number) != 0) observer_->group_ends(group);
}

uint64_t CheckerGate::record(const emu::Finding& finding) {
  const uint64_t time = seen_until_ == 0 ? 0 : seen_until_ - 1;
  errors_.emplace(time, finding);
  return time;
}

}  // namespace gcn::debug
