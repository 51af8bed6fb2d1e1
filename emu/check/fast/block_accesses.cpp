#include "emu/check/fast/block_accesses.hpp"

#include <algorithm>

namespace gcn::check {

void BlockAccesses::add(SitePlan& plan, std::span<const emu::StridedRegister> strided) {
  const PlainAccess& plain = *plan.plain;
  for (unsigned part = 0; part < plain.parts; ++part) {
    Part added{{plan, part}, plain.way, plain.shape.kind};
    added.source = plain.source_given(strided, part);
    for (uint32_t index = 0; index < parts_.size() && added.source.distances == nullptr; ++index) {
      if (parts_[index].plain().lies_like(plain)) added.like = index;
    }
    parts_.push_back(added);
  }
  batch_.add(plan, plain.source_given(strided, 0));
  has_batch_ = batch_.is_worthwhile();
}

// With branches, which hosts predict better than a call through a pointer that differs from block to block.
template <class Visit>
auto BlockAccesses::with_constants(const Part& part, Visit visit) {
  using enum emu::AccessKind;
  const auto with_kind = [&]<Way kWay>() {
    if (part.kind == load) return visit.template operator()<kWay, load>();
    if (part.kind == store || kWay == Way::scratch) return visit.template operator()<kWay, store>();
    return visit.template operator()<kWay, kWay == Way::scratch ? store : atomic>();
  };
  if (part.way == Way::lds) return with_kind.template operator()<Way::lds>();
  if (part.way == Way::pointer) return with_kind.template operator()<Way::pointer>();
  if (part.way == Way::scalar) return visit.template operator()<Way::scalar, load>();
  return with_kind.template operator()<Way::scratch>();
}

bool BlockAccesses::pass(const BlockEntry& entry) {
  if (has_batch_ && pass_batch(entry)) return true;
  if (memory_version_ != common_.memory.version()) [[unlikely]] {
    forget_regions();
  }
  const emu::Wave& wave = entry.now.wave;
  were_all_idle_ = true;
  for (Part& part : parts_) {
    part.is_due = !is_idle(wave, part);
    if (!part.is_due) continue;
    were_all_idle_ = false;
    if (!with_constants(part,
                        [&]<Way kWay, emu::AccessKind kKind>() { return vouch<kWay, kKind>(entry, part); }))
      return false;
  }
  if (were_all_idle_) return true;
  for (Part& part : parts_) {
    if (part.is_due)
      with_constants(part, [&]<Way kWay, emu::AccessKind kKind>() { pass<kWay, kKind>(entry, part); });
  }
  return true;
}

bool BlockAccesses::are_ignored(const emu::Wave& wave) {
  if (!were_all_idle_ || memory_version_ != common_.memory.version()) return false;
  for (Part& part : parts_) {
    if (!is_idle(wave, part)) return false;
  }
  return true;
}

inline bool BlockAccesses::is_idle(const emu::Wave& wave, Part& part) const {
  if (part.way == Way::scalar) return part.is_ignored && stays_in_input<Way::scalar>(wave, part);
  return wave.exec() == 0 || (part.is_ignored && stays_in_input<Way::pointer>(wave, part));
}

template <PlainAccess::Way kWay>
bool BlockAccesses::stays_in_input(const emu::Wave& wave, Part& part) const {
  const PlainAccess& plain = part.plain();
  LaneAddresses addresses;
  if (!plain.locate<kWay>(wave, common_.scans, part.source, addresses)) return false;
  if (kWay == Way::scalar && addresses.first == part.ignored_address) return true;
  if (kWay != Way::scalar) part.layout.measure(part.source, addresses, common_.scans);
  const LaneSpan around = kWay == Way::scalar ? LaneSpan() : part.arrangement().span;
  const uint64_t begin = addresses.first + around.lowest;
  const uint64_t end = addresses.first + around.highest + addresses.width;
  const bool stays = plain.is_sound<kWay>(part.source, addresses, around) &&
                     ((addresses.first | around.bits) & part.plan.promised_bits) == 0 &&
                     part.region->holds(begin, end - begin);
  if (kWay == Way::scalar && stays) part.ignored_address = addresses.first;
  return stays;
}

// All the checks' hooks inline into this and the next, and lose the cases of other ways and kinds.
template <PlainAccess::Way kWay, emu::AccessKind kKind>
bool BlockAccesses::vouch(const BlockEntry& entry, Part& part) {
  constexpr emu::Space kSpace = PlainAccess::space_of(kWay);
  const emu::Wave& wave = entry.now.wave;
  const PlainAccess& plain = part.plain();
  if (!plain.locate<kWay>(wave, common_.scans, part.source, part.addresses)) return false;
  common_.footprints.forget_latest();
  arrange<kWay>(entry, part);

  // The hardware must neither round nor drop a lane, nor fault.
  const LaneSpan& around = part.arrangement().span;
  if (!plain.is_sound<kWay>(part.source, part.addresses, around)) return false;
  part.begin = part.addresses.first + around.lowest;
  part.end = part.addresses.first + around.highest + part.addresses.width;
  if constexpr (kSpace == emu::Space::global) {
    if ((part.region == nullptr || !part.region->holds(part.begin, part.end - part.begin)) &&
        !find_region(part))
      return false;
    if (kKind != emu::AccessKind::load && !part.region->allows_store_at(part.begin)) return false;
  } else {
    const uint64_t limit = kWay == Way::lds ? plain.lds_limit(wave, wave.placement.lds.size)
                                            : wave.scratch.size() / emu::kWaveSize;
    if (part.begin >= limit || part.end > limit) return false;
  }
  const PlannedAccess planned{entry, part, kSpace, kKind};
  return checks_.all([&](auto& one) { return one.vouches_for_access(planned); });
}

template <PlainAccess::Way kWay, emu::AccessKind kKind>
void BlockAccesses::pass(const BlockEntry& entry, Part& part) {
  const PlannedAccess planned{entry, part, PlainAccess::space_of(kWay), kKind};
  checks_.each([&](auto& one) { one.pass_access(planned); });
  if (planned.space == emu::Space::global && kKind == emu::AccessKind::load && part.buffer->is_input)
    note_input(planned, part);
}

template <PlainAccess::Way kWay>
void BlockAccesses::arrange(const BlockEntry& entry, Part& part) {
  if (part.like) {
    const Part& like = parts_[*part.like];
    if (like.is_due && (like.addresses.first - part.addresses.first) % 4 == 0)
      return part.layout.copy(like.layout);
  }
  const bool needs_no_pattern =
      kWay == Way::scratch ||
      (kWay == Way::lds && part.source.distances == nullptr && entry.group.races.lds_is_safe);
  if (needs_no_pattern) {
    part.layout.measure(part.source, part.addresses, common_.scans);
  } else {
    part.layout.arrange(part.source, part.addresses, part.plan.patterns, common_.footprints);
  }
}

[[gnu::noinline]] bool BlockAccesses::find_region(Part& part) {
  part.is_ignored = false;
  part.region = common_.memory.find(part.begin, part.end - part.begin);
  if (part.region != nullptr) part.buffer = &common_.buffers.of(*part.region);
  return part.region != nullptr;
}

[[gnu::noinline]] void BlockAccesses::forget_regions() {
  memory_version_ = common_.memory.version();
  for (Part& part : parts_) {
    part.region = nullptr;
    part.is_ignored = false;
  }
}

[[gnu::noinline]] void BlockAccesses::note_input(PlannedAccess planned, Part& part) {
  part.is_ignored = (part.addresses.first & part.plan.promised_bits) == 0 &&
                    checks_.all([&](auto& one) { return one.ignores_input(planned); });
  part.ignored_address = part.addresses.first;
}

[[gnu::noinline, gnu::flatten]] bool BlockAccesses::pass_batch(const BlockEntry& entry) {
  const bool is_vouched = entry.now.wave.exec() != 0 && !entry.state.calls.may_blame_caller() &&
                          batch_.locate(entry.now.wave, common_) &&
                          checks_.all([&](auto& one) { return one.vouches_for_batch(entry, batch_); });
  if (is_vouched) checks_.each([&](auto& one) { one.pass_batch(entry, batch_); });
  return is_vouched;
}

}  // namespace gcn::check
