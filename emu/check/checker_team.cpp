#include "emu/check/checker_team.hpp"

#include <algorithm>

namespace gcn::check {

CheckerTeam::CheckerTeam(const emu::Launch& launch, const CheckOptions& options)
    : launch_(launch),
      options_(options),
      facts_(launch, options),
      single_(launch, options, facts_, this, nullptr) {}

CheckerTeam::~CheckerTeam() = default;

emu::Observer& CheckerTeam::add_member() {
  const std::lock_guard lock(facts_.mutex);
  if (!log_) log_.emplace(launch_);
  return *members_.emplace_back(
      std::make_unique<LaunchChecker>(launch_, options_, facts_, nullptr, &log_->stores()));
}

void CheckerTeam::member_ends(emu::Observer& member) {
  auto& checker = static_cast<LaunchChecker&>(member);
  checker.check<RaceCheck>().survey_territory();
  checker.forget_plans();
}

bool CheckerTeam::succeeded() {
  if (members_.size() == 1) return true;
  RegisterRangeCheck& registers = members_.front()->check<RegisterRangeCheck>();
  std::vector<RaceCheck*> races;
  for (const std::unique_ptr<LaunchChecker>& member : members_) {
    if (!registers.agrees_with(member->check<RegisterRangeCheck>())) return false;
    races.push_back(&member->check<RaceCheck>());
  }
  return RaceCheck::have_kept_apart(races);
}

void CheckerTeam::undo() {
  log_->stores().undo();
  members_.clear();
}

std::vector<emu::Finding> CheckerTeam::findings() {
  std::vector<const Reporter*> reporters;
  for (const std::unique_ptr<LaunchChecker>& member : members_) {
    member->common().buffers.apply_drafts();
    reporters.push_back(&member->common().reporter);
  }
  single_.common().reporter.add(reporters);
  return single_.common().reporter.findings();
}

}  // namespace gcn::check
