// Races between the commands of a host program. Only the edges that the program made order them: events,
// in-order streams, and what the host has waited for. The order in which they happened to run does not.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "emu/check/host/touched_memory.hpp"
#include "emu/report/finding.hpp"
#include "emu/state/address_space.hpp"

namespace gcn::check {

/// Commands that follow each other form a chain. A clock counts, for each chain, those that are known to have
/// ended.
class CommandClock {
 public:
  void join(const CommandClock& other);
  uint32_t operator[](size_t chain) const { return chain < ticks_.size() ? ticks_[chain] : 0; }
  void set(size_t chain, uint32_t tick);
  size_t chains() const { return ticks_.size(); }

 private:
  std::vector<uint32_t> ticks_;
};

class CommandRaces {
 public:
  /// Whether every command so far is ordered before one with this clock.
  bool all_precede(const CommandClock& clock) const;
  /// For a command that has ended. `clock` has what is ordered before it, and gains the command itself.
  std::vector<emu::Finding> add(std::string description, std::unique_ptr<TouchedMemory> touched,
                                CommandClock& clock, const emu::AddressSpace& memory);
  /// No command that is yet to end has a clock below this one.
  void forget_before(const CommandClock& clock);

 private:
  /// Past these limits a race can go unseen, but none is made up.
  static constexpr size_t kMostChains = 64;
  static constexpr size_t kMostRemembered = 256;

  struct Ended {
    size_t chain;
    uint32_t tick;
    std::string description;
    std::unique_ptr<TouchedMemory> touched;
  };

  size_t chain_for(const CommandClock& clock) const;

  CommandClock latest_;
  std::deque<Ended> history_;
};

}  // namespace gcn::check
