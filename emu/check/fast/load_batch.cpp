#include "emu/check/fast/load_batch.hpp"

#include <algorithm>

#include "emu/check/bounds/alignment.hpp"

namespace gcn::check {

void LoadBatch::add(const Load& load) {
  const PlainAccess& plain = load.plain;
  is_possible_ &= plain.space == emu::Space::lds && plain.shape.kind == emu::AccessKind::load;
  if (!is_possible_) return;
  const auto is_alike = [&](const Register& other) { return other.first->lies_like(plain); };
  const auto index = static_cast<uint32_t>(std::ranges::find_if(registers_, is_alike) - registers_.begin());
  if (index == registers_.size()) registers_.push_back({&plain, &load.shapes});
  Register& loads = registers_[index];
  if (load.promise != nullptr) {
    is_possible_ &= !PromiseCheck::may_break(plain.shape.bytes, 0, *load.promise);
    if (PromiseCheck::may_break(plain.shape.bytes, UINT64_MAX, *load.promise))
      loads.promised_bits |= load.promise->alignment - 1;
  }
  for (unsigned part = 0; part < plain.parts; ++part) {
    const auto distance =
        static_cast<int32_t>(plain.offset() - loads.first->offset() + int64_t{part} * plain.step);
    // Then each is aligned, and begins within its dword, as the first does.
    is_possible_ &= distance % std::max<int32_t>(4, std::bit_ceil(plain.shape.bytes)) == 0;
    loads.lowest = std::min(loads.lowest, distance);
    loads.highest = std::max(loads.highest, distance);
    parts_.push_back({index, distance, load.site});
  }
}

inline bool LoadBatch::is_ordinary(Register& loads, const Setting& setting) {
  const PlainAccess& plain = *loads.first;
  if (!plain.locate(setting.wave, setting.scans, loads.addresses)) return false;
  setting.footprints.arrange(loads.addresses, *loads.shapes, loads.arrangement);
  const LaneSpan& span = loads.arrangement.span;
  if (loads.arrangement.shape == Spread::kIrregular || !plain.is_sound(loads.addresses, span)) return false;
  const uint64_t begin = loads.addresses.first + span.lowest + loads.lowest;
  const uint64_t end = loads.addresses.first + span.highest + loads.highest + loads.addresses.width;
  const uint32_t limit = plain.lds_limit(setting.wave, setting.lds_bytes);
  if (begin >= limit || end > limit || ((loads.addresses.first | span.bits) & loads.promised_bits) != 0)
    return false;
  setting.lds.reach(end);
  return setting.lds.is_defined(begin, end);
}

bool LoadBatch::take(const Setting& setting) {
  const GroupClock& group = setting.races.clock;
  const WaveClock& wave = group.waves[setting.wave.index];
  AccessLog& log = setting.races.lds_log;
  if (!RaceCheck::may_put_off(wave) || !log.takes_any_load()) return false;
  if (!std::ranges::all_of(registers_, [&](Register& loads) { return is_ordinary(loads, setting); }))
    return false;
  if (group.waves.size() == 1) return true;
  for (const Part& part : parts_) {
    const Register& loads = registers_[part.of_register];
    log.append({wave.now, group.began, 0, wave.id, part.site, loads.arrangement.shape, loads.addresses.width,
                emu::AccessKind::load},
               loads.addresses.first + part.distance);
  }
  return true;
}

}  // namespace gcn::check
