#pragma once

#include <array>
#include <optional>
#include <vector>

#include "emu/check/check.hpp"
#include "emu/check/races/access_history.hpp"

namespace gcn::check {

/// The access that a wave is making, as the history sees it. It gathers its races, so that they do not depend
/// on how the history has cut up the earlier accesses.
class CurrentAccess final : public NewAccess {
 public:
  CurrentAccess(Common& common, const ProgramPoint& point, const emu::Access& access,
                const Ordering& ordering, const GroupClock& group)
      : common_(common),
        point_(point),
        access_(access),
        ordering_(ordering),
        group_(group),
        wave_(group.waves[point.wave().index]) {}

  /// Makes its record. `kind` may be atomic for what the machine code makes a load or a store.
  void introduce(emu::AccessKind kind, const Footprint& footprint);

  bool precedes(const Record& earlier) const override {
    return ordering_.precedes(event_of(earlier), group_, wave_);
  }
  uint64_t changed_dwords(const Piece& piece) override;
  void races_with(const Record& earlier, const Piece& piece) override;
  void reads_flag_of(const Record& store, const Piece& piece) override {
    flags_.emplace_back(event_of(store), piece);
  }

  const std::vector<std::pair<Event, Piece>>& flags() const { return flags_; }
  /// `lacks_fence`: the workgroup has since passed a barrier that does not cover this space.
  void report_races(bool lacks_fence) const;

 private:
  /// Which bytes of a store differ from those in memory.
  struct Changes {
    emu::LaneMask lanes;
    bool every_dword;
    std::array<uint16_t, emu::kWaveSize> bytes;
  };
  /// With one earlier instruction: all lanes that race, and the lowest address at which any does.
  struct Race {
    emu::LaneMask lanes;
    Record earlier;
    Piece piece;
  };

  Event event_of(const Record& earlier) const {
    return {earlier.who, earlier.time, access_.space, earlier.kind == emu::AccessKind::atomic};
  }
  void find_changes();
  std::string message(const Race& race, const emu::Place& other, bool lacks_fence) const;

  Common& common_;
  const ProgramPoint& point_;
  const emu::Access& access_;
  const Ordering& ordering_;
  const GroupClock& group_;
  const WaveClock& wave_;
  std::optional<Changes> changes_;
  std::vector<Race> races_;
  std::vector<std::pair<Event, Piece>> flags_;
};

/// What memory holds at an address of an access, in LDS, GDS or global memory.
const std::byte* memory_at(const emu::Launch& launch, const emu::Running& now, emu::Space space,
                           uint64_t address);

std::string_view role_in_race(emu::AccessKind earlier);
/// Such as "load at LDS address 8 races with a store".
std::string describe_race(const emu::Launch& launch, emu::Space space, uint64_t address,
                          emu::AccessKind later, emu::AccessKind earlier);

inline std::string_view fence_flag_of(emu::Space space) {
  return space == emu::Space::lds ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
}

inline emu::FindingKind race_kind_of(emu::Space space) {
  return space == emu::Space::global ? emu::FindingKind::global_race : emu::FindingKind::lds_race;
}

}  // namespace gcn::check
