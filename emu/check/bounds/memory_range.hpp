// Accesses outside what the kernel declared or was given. One that reaches no buffer at all is a fault, with
// or without the checker.
#pragma once

#include "emu/check/buffers.hpp"
#include "emu/check/footprint.hpp"
#include "emu/check/names.hpp"
#include "emu/check/reporter.hpp"
#include "emu/check/site_facts.hpp"

namespace gcn::check {

class MemoryRangeCheck {
 public:
  MemoryRangeCheck(Reporter& reporter, Buffers& buffers);

  /// For the lanes that the hardware drops. An M0 that was never set has a finding of its own.
  void check_dropped(const Moment& moment, const emu::Access& access, bool m0_is_set);

  /// For the others, which may lie in what an allocation was rounded up by. Gives those that do.
  emu::LaneMask check_performed(const Moment& moment, const emu::Access& access, const Footprint& footprint) {
    const bool may_stray = access.space == emu::Space::lds ? footprint.end > lds_bytes_
                           : access.space == emu::Space::scratch
                               ? emu::Scratch::private_address_of(footprint.end - 1) >= private_bytes_
                               : buffers_.has_parts();
    return may_stray ? find_strays(moment, access) : 0;
  }

 private:
  emu::LaneMask find_strays(const Moment& moment, const emu::Access& access);
  bool strays(const emu::Access& access, uint64_t address);
  void report(const Moment& moment, const emu::Access& access, emu::LaneMask lanes, bool dropped);
  std::string bound_passed(const Moment& moment, const emu::Access& access, unsigned lane);

  Reporter& reporter_;
  Buffers& buffers_;
  uint64_t lds_bytes_;
  uint64_t private_bytes_;
};

}  // namespace gcn::check
