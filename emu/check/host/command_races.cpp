#include "emu/check/host/command_races.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace gcn::check {
namespace {

std::string name_of_memory_at(uint64_t address, const emu::AddressSpace& memory) {
  if (TouchedMemory::is_host(address)) return "the host's memory";
  const emu::Region* region = memory.region_at(address);
  return region != nullptr ? fmt::format("{} ({} bytes)", region->name, region->size) : "a buffer";
}

}  // namespace

void CommandClock::join(const CommandClock& other) {
  for (size_t chain = 0; chain < other.chains(); ++chain) set(chain, std::max((*this)[chain], other[chain]));
}

void CommandClock::set(size_t chain, uint32_t tick) {
  if (chain >= ticks_.size()) ticks_.resize(chain + 1);
  ticks_[chain] = tick;
}

bool CommandRaces::all_precede(const CommandClock& clock) const {
  return std::ranges::all_of(history_, [&](const Ended& each) { return each.tick <= clock[each.chain]; });
}

size_t CommandRaces::chain_for(const CommandClock& clock) const {
  size_t chain = 0;
  while (chain + 1 < kMostChains && clock[chain] != latest_[chain]) ++chain;
  return chain;
}

std::vector<emu::Finding> CommandRaces::add(std::string description, std::unique_ptr<TouchedMemory> touched,
                                            CommandClock& clock, const emu::AddressSpace& memory) {
  std::vector<emu::Finding> findings;
  for (const Ended& earlier : history_) {
    if (earlier.tick <= clock[earlier.chain]) continue;
    const std::optional<TouchedMemory::Conflict> conflict = earlier.touched->conflict_with(*touched);
    if (!conflict) continue;
    const auto verb = [](bool writes) { return writes ? "writes" : "reads"; };
    findings.push_back(
        {.kind = emu::FindingKind::host_race,
         .message = fmt::format("{} {} bytes of {} that {} {}, and nothing orders the two; make "
                                "one wait for an event of the other",
                                description, verb(conflict->other_writes),
                                name_of_memory_at(conflict->address, memory), earlier.description,
                                verb(conflict->this_writes))});
  }
  const size_t chain = chain_for(clock);
  latest_.set(chain, latest_[chain] + 1);
  clock.set(chain, latest_[chain]);
  if (history_.size() == kMostRemembered) history_.pop_front();
  history_.push_back({chain, latest_[chain], std::move(description), std::move(touched)});
  return findings;
}

void CommandRaces::forget_before(const CommandClock& clock) {
  std::erase_if(history_, [&](const Ended& each) { return each.tick <= clock[each.chain]; });
}

}  // namespace gcn::check
