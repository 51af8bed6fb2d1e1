// The bytes that one command of the host program reads and writes.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "emu/runtime/tool.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::check {

class TouchedMemory {
 public:
  struct Conflict {
    uint64_t address;
    bool this_writes;
    bool other_writes;
  };

  /// Host memory that no kernel can reach gets addresses that no guest address equals.
  static uint64_t address_of_host(const void* pointer) {
    return reinterpret_cast<uintptr_t>(pointer) | kHostBit;
  }
  static bool is_host(uint64_t address) { return (address & kHostBit) != 0; }

  void add(emu::AccessKind kind, uint64_t address, uint64_t size);
  /// A byte that one of the two stores to, and the other touches. Atomics conflict only with stores, since
  /// compilers make plain loads of atomic ones.
  std::optional<Conflict> conflict_with(const TouchedMemory& other) const;

 private:
  static constexpr uint64_t kHostBit = uint64_t{1} << 63;
  /// The ends of disjoint ranges, by their starts.
  using Ranges = std::map<uint64_t, uint64_t>;

  const Ranges& of(emu::AccessKind kind) const { return by_kind_[static_cast<size_t>(kind)]; }

  std::array<Ranges, 3> by_kind_;
};

/// Fills a TouchedMemory from the global accesses of a launch.
class TouchRecorder final : public emu::Tool, private emu::Observer {
 public:
  explicit TouchRecorder(TouchedMemory& touched) : touched_(touched) {}

  emu::Observer* begin(emu::Launch& /*launch*/) override { return this; }

 private:
  emu::Interest subscribe(const emu::Site& /*site*/) override { return {.accesses = true}; }
  void on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) override;

  TouchedMemory& touched_;
};

}  // namespace gcn::check
