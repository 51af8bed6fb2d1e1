// The ways into guest code, and which of them get a region of their own.
#pragma once

#include <deque>

#include "emu/jit/helpers/runtime.hpp"

namespace gcn::emu::jit {

class Links {
 public:
  /// `leave` is the code of a link that has no region.
  Links(GuestCode& code, const void* leave) : code_(code), leave_(leave) {}

  /// One for each address and context.
  Link& to(uint64_t pc, const Context& context);
  /// The same, unless one has a region whose context only lacks some of the scalars that are all ones.
  Link& to_same_or_weaker(uint64_t pc, const Context& context);
  /// With nothing known that a look at the wave does not show.
  Way plain_way(uint64_t pc, Mode mode);
  /// For a wave that has ended. It leaves compiled code.
  Way way_out(uint64_t pc);
  Link& entry(EntryPoint& point, const Wave& wave) {
    const bool is_full = wave.exec() == kAllLanes;
    if (point.links[is_full] == nullptr || point.links[is_full]->context.mode != wave.mode) [[unlikely]] {
      point.links = plain_way(point.pc, wave.mode);
    }
    return *point.links[is_full];
  }
  /// Where the region of `failed_version` goes when a guard fails.
  Link& fallback_of(Link& failed_version);
  /// One more for the same address and context, which only the caller knows. It has no region.
  Link& beside(const Link& link);

  /// How many links to it have a region, not counting fallbacks.
  static size_t compiled_at(const EntryPoint& point);

 private:
  GuestCode& code_;
  const void* leave_;
  std::deque<Link> links_;
};

}  // namespace gcn::emu::jit
