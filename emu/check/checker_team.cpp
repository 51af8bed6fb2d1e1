#include "emu/check/checker_team.hpp"

#include <algorithm>
#include <set>

namespace gcn::check {

struct CheckerTeam::Member {
  explicit Member(CheckerTeam& team)
      : checker(team.launch_, team.options_, team.facts_, nullptr, &team.log_->stores()) {}

  LaunchChecker checker;
  emu::Territory territory;
};

CheckerTeam::CheckerTeam(const emu::Launch& launch, const CheckOptions& options)
    : launch_(launch),
      options_(options),
      facts_(launch, options),
      single_(launch, options, facts_, this, nullptr) {}

CheckerTeam::~CheckerTeam() = default;

emu::Observer& CheckerTeam::add_member() {
  if (!log_) log_.emplace(launch_);
  return members_.emplace_back(std::make_unique<Member>(*this))->checker;
}

void CheckerTeam::member_ends(size_t index) {
  Member& member = *members_[index];
  member.checker.check<RaceCheck>().add_written_buffers(member.territory);
}

bool CheckerTeam::succeeded() {
  if (members_.size() == 1) return true;
  std::set<uint64_t> written;
  for (const std::unique_ptr<Member>& member : members_)
    written.merge(member->checker.check<RaceCheck>().written_buffers());
  emu::Territory all;
  RegisterRangeCheck& registers = members_.front()->checker.check<RegisterRangeCheck>();
  return std::ranges::all_of(members_, [&](const std::unique_ptr<Member>& member) {
    return member->checker.check<RaceCheck>().add_loads_from(written, member->territory) &&
           all.annex(member->territory) && registers.agrees_with(member->checker.check<RegisterRangeCheck>());
  });
}

void CheckerTeam::undo() {
  log_->stores().undo();
  members_.clear();
}

std::vector<emu::Finding> CheckerTeam::findings() {
  std::vector<const Reporter*> reporters;
  for (const std::unique_ptr<Member>& member : members_) {
    member->checker.common().buffers.apply_drafts();
    reporters.push_back(&member->checker.common().reporter);
  }
  single_.common().reporter.add(reporters);
  return single_.common().reporter.findings();
}

}  // namespace gcn::check
