// Accesses that cannot race with any before them are only listed. Their history is made if one comes that
// might, which in most launches, and between most barriers, none does.
#pragma once

#include <cstdint>

#include "emu/check/fast/batch_run.hpp"
#include "emu/check/footprint.hpp"
#include "emu/check/races/ordering.hpp"
#include "emu/check/site_facts.hpp"
#include "emu/check/sparse_table.hpp"
#include "emu/runtime/team_memory.hpp"
#include "emu/state/paged_vector.hpp"

namespace gcn::check {

/// By a wave that has neither acquired anything, nor released since its last barrier.
struct LoggedAccess {
  Time time;
  Time group_began;
  /// The first lane's offset in the buffer, or in LDS.
  uint32_t first;
  WaveId who;
  SiteId site;
  uint16_t pattern;
  uint8_t width;
  emu::AccessKind kind;
};

/// For one buffer, or one workgroup's LDS.
class AccessLog {
 public:
  /// `begin` is the address of the memory, of which only `used_lines` may have been touched before. The log
  /// closes rather than grow past `most_bytes`.
  void open(uint64_t begin, size_t used_lines, size_t most_bytes);
  bool is_open() const { return is_open_; }
  bool is_full() const { return is_open_ && bytes_left_ < 0; }

  /// False if the access might race, or there is no room. Its `first` is set here.
  bool add(const LoggedAccess& access, const LaneAddresses& addresses, const Arrangement& arrangement,
           Footprints& footprints) {
    // Atomics are listed only among themselves.
    const bool is_atomic = access.kind == emu::AccessKind::atomic;
    if (is_atomic != has_atomics_ && accesses_.size() != 0) return false;
    has_atomics_ = is_atomic;
    if ((access.kind == emu::AccessKind::store || has_stores_) &&
        !claim(access.time, access.kind, addresses, arrangement, footprints))
      return false;
    if (bytes_left_ < 0) return false;
    append(access, addresses.first);
    if (access.pattern == LaneMap::kIrregular) keep_lanes(addresses);
    return true;
  }

  bool takes_any_load() const { return is_open_ && !has_stores_ && !has_atomics_ && bytes_left_ >= 0; }
  /// If it does. `loads` needs only what they have in common.
  void add(LoggedAccess loads, const BatchRun& batch) {
    loads.pattern = kBatch;
    append(loads, begin_);
    batches_.add() = batch;
    bytes_left_ -= sizeof batch;
  }

  /// For an open one of global memory.
  void add_to(emu::Territory& territory, Footprints& footprints);

  /// Whether its claims say all that it has listed.
  bool is_all_claimed() const { return is_open_ && has_stores_; }
  /// For two such logs of one buffer: the same as emu::Territory::annex, but quicker.
  bool annex_claims(AccessLog& other);

  /// Shows the accesses in order: visit(access, footprint).
  template <class Visit>
  void close(Footprints& footprints, Visit visit) {
    replay([&](const LoggedAccess& access, const LaneAddresses& addresses) {
      visit(access, footprints.of(addresses, access.pattern));
    });
    is_open_ = false;
  }

 private:
  /// What has been done to a line. Where a piece has only some bytes of its dwords, those are in its
  /// ByteClaim.
  struct Claim {
    uint64_t loaded = 0;
    uint64_t stored = 0;
    /// The time of the only wave that has touched it: 0 if none has, and kMany if several have.
    Time wave_time = 0;
  };
  /// For each byte of a dword, the dwords.
  struct ByteClaim {
    std::array<uint64_t, 4> loaded{};
    std::array<uint64_t, 4> stored{};
  };

  struct IrregularLanes {
    emu::Lanes values;
    emu::LaneMask lanes;
  };
  static constexpr Time kMany = UINT64_MAX;
  /// In place of a pattern: the entry stands for the next of `batches_`.
  static constexpr uint16_t kBatch = LaneMap::kUniform;

  void append(const LoggedAccess& access, uint64_t first) {
    // Field by field: a copy of the whole would wait for the stores that have just made it.
    LoggedAccess& entry = accesses_.add();
    entry.time = access.time;
    entry.group_began = access.group_began;
    entry.first = static_cast<uint32_t>(first - begin_);
    entry.who = access.who;
    entry.site = access.site;
    entry.pattern = access.pattern;
    entry.width = access.width;
    entry.kind = access.kind;
    bytes_left_ -= sizeof access;
  }

  /// Calls visit(access, addresses). Only irregular ones have their lanes.
  template <class Visit>
  void replay(Visit visit) {
    uint32_t irregular = 0;
    uint32_t batches = 0;
    const auto replay_one = [&](const LoggedAccess& access) {
      LaneAddresses addresses{.first = begin_ + access.first, .width = access.width};
      if (access.pattern == LaneMap::kIrregular) {
        addresses.lanes = irregular_[irregular].lanes;
        addresses.values = &irregular_[irregular++].values;
      }
      visit(access, addresses);
    };
    for (uint32_t index = 0; index < accesses_.size(); ++index) {
      const LoggedAccess& entry = accesses_[index];
      if (entry.pattern != kBatch) {
        replay_one(entry);
        continue;
      }
      const BatchRun& batch = batches_[batches++];
      for (const BatchRun::Load& load : batch.loads) {
        replay_one({entry.time, entry.group_began, batch.first_of(load), entry.who, load.site,
                    batch.pattern_of(load), load.width, entry.kind});
      }
    }
  }

  bool claim(Time time, emu::AccessKind kind, const LaneAddresses& addresses, const Arrangement& arrangement,
             Footprints& footprints);
  bool claim_irregular(Time time, emu::AccessKind kind, const Footprint& footprint);
  void claim_loads(Footprints& footprints);
  bool is_free(Time time, emu::AccessKind kind, const Piece& piece, const Claim& line);
  void mark(Time time, emu::AccessKind kind, const Piece& piece, Claim& line);
  void mark_bytes(emu::AccessKind kind, Piece piece);
  /// The dwords in which the bytes of the piece have been loaded, and stored, by themselves.
  std::pair<uint64_t, uint64_t> claims_on_bytes(Piece piece);
  void keep_lanes(LaneAddresses addresses);
  Claim& claim_on(const Piece& piece) { return claims_[piece.line - begin_ / kLineBytes]; }

  bool is_open_ = false;
  /// Until the first store, loads cannot race, and claim nothing.
  bool has_stores_ = false;
  bool has_atomics_ = false;
  bool has_byte_claims_ = false;
  int64_t bytes_left_ = 0;
  uint64_t begin_ = 0;
  emu::PagedVector<LoggedAccess> accesses_;
  emu::PagedVector<IrregularLanes> irregular_;
  emu::PagedVector<BatchRun> batches_;
  SparseTable<Claim, 32> claims_;
  SparseTable<ByteClaim, 16> byte_claims_;
};

}  // namespace gcn::check
