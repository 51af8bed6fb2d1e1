// Moves the bytes of an access record whose addresses are known to be good.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emu/semantics/memory/access.hpp"
#include "emu/state/mode.hpp"

namespace gcn::emu {

/// The host bytes behind a range of a record's addresses.
struct HostBytes {
  std::byte* bytes = nullptr;
  uint64_t first_address = 0;
  /// Other host threads may reach them meanwhile.
  bool shared = false;

  std::byte* at(uint64_t address) const { return bytes + (address - first_address); }
};

/// Carries out the record for `lanes`, lowest lane first. Loaded and old values go to `results`, which
/// is laid out like registers; its other bytes stay as they are.
void move_data(const Access& access, LaneMask lanes, const HostBytes& host, Mode mode, Lanes* results);

}  // namespace gcn::emu
