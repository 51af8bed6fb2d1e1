#include "emu/check/fast/load_batch.hpp"

#include <algorithm>

#include "emu/check/state.hpp"

namespace gcn::check {

void LoadBatch::add(SitePlan& plan, const AddressSource& source) {
  const PlainAccess& plain = *plan.plain;
  is_possible_ &=
      plain.space == emu::Space::lds && plain.shape.kind == emu::AccessKind::load && !plan.may_be_discarded;
  if (!is_possible_) return;
  const auto is_alike = [&](const Base& other) { return other.plan->plain->lies_like(plain); };
  const auto index = static_cast<uint32_t>(std::ranges::find_if(bases_, is_alike) - bases_.begin());
  if (index == bases_.size()) bases_.push_back({&plan, source});
  Base& base = bases_[index];
  is_possible_ &= !plan.may_break_promise && bases_.size() <= BatchRun::kMostBases;
  base.promised_bits |= plan.promised_bits;
  for (unsigned part = 0; part < plain.parts; ++part) {
    const auto distance =
        static_cast<int32_t>(plain.offset() - base.plan->plain->offset() + int64_t{part} * plain.step);
    // Then each is aligned, and begins within its dword, as the first does.
    is_possible_ &= distance % std::max<int32_t>(4, std::bit_ceil(plain.shape.bytes)) == 0;
    base.lowest = std::min(base.lowest, distance);
    base.highest = std::max(base.highest, distance);
    loads_.push_back({index, distance, plan.number, plain.shape.bytes, plan.facts.marks.is_volatile});
  }
}

bool LoadBatch::locate(const emu::Wave& wave, Common& common) {
  run_.loads = loads_;
  return std::ranges::all_of(bases_, [&](Base& base) {
    const PlainAccess& plain = *base.plan->plain;
    if (!plain.locate<PlainAccess::Way::lds>(wave, common.scans, base.source, base.addresses)) return false;
    base.layout.arrange(base.source, base.addresses, base.plan->patterns, common.footprints);
    const Arrangement& arrangement = base.layout.arrangement();
    base.span = arrangement.span;
    if (arrangement.pattern == LaneMap::kIrregular ||
        !plain.is_sound<PlainAccess::Way::lds>(base.source, base.addresses, base.span))
      return false;
    run_.bases[&base - bases_.data()] = {static_cast<uint32_t>(base.addresses.first), arrangement.pattern};
    const uint32_t limit = plain.lds_limit(wave, wave.placement.lds.size);
    return base.begin() < limit && base.end() <= limit;
  });
}

}  // namespace gcn::check
