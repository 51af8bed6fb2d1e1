// Global memory during the trial of a Team: its stores must be undoable, and its members must keep apart.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include "emu/exec/team.hpp"
#include "emu/runtime/launch.hpp"
#include "emu/semantics/memory/access.hpp"
#include "emu/state/region_table.hpp"

namespace gcn::emu {

/// Null if the kernel has none.
const isa::ArgumentMetadata* metadata_of(const Launch& launch, const PlacedArgument& placed);
/// Whether the kernel says that it does not store through a buffer argument. A member of a team trusts that,
/// and so leaves such loads out of its Territory. It gives up at a store.
bool is_declared_input(const isa::ArgumentMetadata& argument);

/// The bytes that one member has touched, by the lines of StoreLog.
class Territory {
 public:
  /// The same `bytes` of some `dwords`. Both are masks.
  void add(uint64_t line, AccessKind kind, uint64_t dwords, uint8_t bytes) {
    if (line / kLinesInPage != latest_number_ || latest_ == nullptr) {
      latest_number_ = line / kLinesInPage;
      latest_ = &pages_[latest_number_];
    }
    if (bytes != 0xf) return add_bytes(line, kind, dwords, bytes);
    latest_->dwords[line % kLinesInPage][static_cast<size_t>(kind)] |= dwords;
  }

  /// Takes over what another member has touched. False if the two share a byte, other than by loads alone or
  /// by atomics alone.
  bool annex(Territory& other);

 private:
  static constexpr uint64_t kLinesInPage = 16;
  /// For each line, masks of dwords by AccessKind.
  using Plane = std::array<std::array<uint64_t, 3>, kLinesInPage>;
  struct Page {
    /// Those that were touched whole.
    Plane dwords{};
    /// For each byte of a dword. Null until one is touched by itself.
    std::unique_ptr<std::array<Plane, 4>> bytes;
  };

  void add_bytes(uint64_t line, AccessKind kind, uint64_t dwords, uint8_t bytes);
  static bool clash(const Plane& one, const Plane& other);
  static bool clash(const Page& one, const Page& other);
  static void join(Plane& ours, const Plane& theirs);

  std::unordered_map<uint64_t, Page> pages_;
  uint64_t latest_number_ = 0;
  Page* latest_ = nullptr;
};

/// The log that the members of a team share: that of the launch's rehearsal, or else one of its own.
class TeamLog {
 public:
  explicit TeamLog(const Launch& launch);

  StoreLog& stores() const { return stores_; }

 private:
  std::unique_ptr<StoreLog> own_;
  StoreLog& stores_;
};

/// Gives up where a member comes to something that could not be undone.
class UndoGuard {
 public:
  explicit UndoGuard(const Launch& launch) : launch_(launch) {}

  /// GDS is in no log.
  static void before_site(const Site& site) {
    if (site.instruction.gds) throw Team::GivesUp();
  }

  /// The host would see such a store, or have its own undone.
  void before_store(const Region& region) {
    is_undoable_.of(region, [&](bool& /*known*/) {
      if (launch_.is_shared_with_host(region.address)) throw Team::GivesUp();
    });
  }

 private:
  const Launch& launch_;
  RegionTable<bool> is_undoable_;
};

}  // namespace gcn::emu
