#include "emu/check/fast/block_accesses.hpp"

#include <algorithm>

#include "emu/check/fast/planned_access.hpp"

namespace gcn::check {

/// Takes one instruction through the checks. All their hooks inline into it, and lose the cases of other
/// ways.
template <PlainAccess::Way kWay, bool kWrites>
class BlockAccesses::Passer {
 public:
  template <bool kVouches, bool kPasses>
  [[gnu::flatten, gnu::noinline]] static bool step(BlockAccesses& block, const BlockEntry& entry,
                                                   Instruction& instruction) {
    Passer passer(block, entry, instruction);
    if constexpr (!kVouches) passer.located_ = instruction.located;
    if (kVouches && !passer.vouch()) return false;
    if constexpr (!kPasses) instruction.located = passer.located_;
    if (kPasses && passer.located_.is_made) passer.pass();
    return true;
  }

 private:
  static constexpr emu::Space kSpace = PlainAccess::space_of(kWay);

  Passer(BlockAccesses& block, const BlockEntry& entry, Instruction& instruction)
      : block_(block),
        common_(block.common_),
        instruction_(instruction),
        plain_(*instruction.plan->plain),
        at_(context_of(entry.now, *instruction.plan, entry.state, entry.group)) {}

  bool vouch() {
    const emu::LaneMask lanes = kWay == Way::scalar ? 1 : at_.wave().exec();
    if (lanes == 0) return true;
    if (!plain_.locate<kWay>(at_.wave(), lanes, common_.scans, instruction_.source, located_.addresses))
      return false;
    if (kSpace == emu::Space::global && !kWrites && instruction_.input != nullptr && stays_in_input())
      return true;
    located_.is_made = true;
    arrange();
    return is_sound() && all_parts([this](const PlannedAccess& planned) {
             return block_.checks_.all([&](auto& one) { return one.vouches_for_access(planned); });
           });
  }

  void pass() {
    all_parts([this](const PlannedAccess& planned) {
      block_.checks_.each([&](auto& one) { one.pass_access(planned); });
      if (kSpace == emu::Space::global && !kWrites && common_.buffers.of(*planned.region).is_input)
        note_input(block_, instruction_, planned);
      return true;
    });
  }

  const Arrangement& measure() const {
    return instruction_.layout.measure(instruction_.source, located_.addresses, common_.scans);
  }

  bool stays_in_input() const {
    const LaneAddresses& addresses = located_.addresses;
    const LaneSpan around = kWay == Way::scalar ? LaneSpan() : measure().span;
    return instruction_.memory_version == common_.memory.version() &&
           plain_.is_sound(instruction_.source, addresses, around) &&
           ((addresses.first | around.bits) & at_.plan.promised_bits) == 0 &&
           instruction_.input->holds(addresses.first + around.lowest,
                                     int64_t{around.highest} - around.lowest + addresses.width);
  }

  [[gnu::noinline]] static void note_input(BlockAccesses& block, Instruction& instruction,
                                           PlannedAccess planned) {
    if (!block.checks_.all([&](auto& one) { return one.ignores_input(planned); })) return;
    instruction.input = planned.region;
    instruction.memory_version = block.common_.memory.version();
  }

  void arrange() {
    const Located* like = instruction_.like ? &block_.instructions_[*instruction_.like].located : nullptr;
    if (kWay == Way::scratch) {
      located_.arrangement = &measure();
    } else if (like != nullptr && like->is_made &&
               (like->addresses.first - located_.addresses.first) % 4 == 0) {
      located_.arrangement = like->arrangement;
    } else {
      located_.arrangement = &instruction_.layout.arrange(instruction_.source, located_.addresses,
                                                          at_.plan.patterns, common_.footprints);
    }
  }

  /// False where the hardware would round or drop a lane, or fault.
  bool is_sound() {
    const LaneAddresses& addresses = located_.addresses;
    const LaneSpan& around = located_.arrangement->span;
    if (!plain_.is_sound(instruction_.source, addresses, around)) return false;
    const int32_t step = kWay == Way::lds ? plain_.step : 0;
    const uint64_t begin = addresses.first + around.lowest + std::min(step, 0);
    const uint64_t end = addresses.first + around.highest + std::max(step, 0) + addresses.width;
    if (kSpace == emu::Space::global) {
      located_.region = common_.memory.find(begin, end - begin);
      return located_.region != nullptr && (!kWrites || located_.region->allows_store_at(begin));
    }
    const emu::Wave& wave = at_.wave();
    const uint64_t limit = kWay == Way::lds ? plain_.lds_limit(wave, wave.placement.lds.size)
                                            : wave.scratch.size() / emu::kWaveSize;
    return begin < limit && end <= limit;
  }

  /// Calls visit(PlannedAccess) for each part, while it gives true.
  template <class Visit>
  bool all_parts(Visit visit) const {
    const emu::AccessKind kind = !kWrites           ? emu::AccessKind::load
                                 : kWay == Way::lds ? plain_.shape.kind
                                                    : emu::AccessKind::store;
    const emu::Region* region = kSpace == emu::Space::global ? located_.region : nullptr;
    for (unsigned part = 0; part < (kWay == Way::lds ? plain_.parts : 1); ++part) {
      if (!visit(PlannedAccess{at_, common_, plain_, part, plain_.part_of(located_.addresses, part),
                               *located_.arrangement, region, kSpace, kind}))
        return false;
    }
    return true;
  }

  BlockAccesses& block_;
  Common& common_;
  Instruction& instruction_;
  const PlainAccess& plain_;
  Context at_;
  Located located_;
};

// With branches, which hosts predict better than a call through a pointer that differs from block to block.
template <bool kVouches, bool kPasses>
bool BlockAccesses::take_step(const BlockEntry& entry, Instruction& instruction) {
  const auto step = [&]<Way kWay>() {
    if (kWay != Way::scalar && instruction.writes)
      return Passer < kWay,
             kWay != Way::scalar > ::template step<kVouches, kPasses>(*this, entry, instruction);
    return Passer<kWay, false>::template step<kVouches, kPasses>(*this, entry, instruction);
  };
  if (instruction.way == Way::lds) return step.template operator()<Way::lds>();
  if (instruction.way == Way::pointer) return step.template operator()<Way::pointer>();
  if (instruction.way == Way::scalar) return step.template operator()<Way::scalar>();
  return step.template operator()<Way::scratch>();
}

bool BlockAccesses::pass(const BlockEntry& entry) {
  if (instructions_.empty()) return true;
  Instruction& first = instructions_.front();
  if (&first == &instructions_.back() && !has_batch_) return take_step<true, true>(entry, first);
  return pass_several(entry);
}

void BlockAccesses::add(SitePlan& plan, std::span<const emu::StridedRegister> strided) {
  Instruction added{&plan, plan.plain->way, plan.plain->shape.writes(), plan.plain->source_given(strided)};
  for (uint32_t index = 0; index < instructions_.size(); ++index) {
    if (instructions_[index].plan->plain->lies_like(*plan.plain)) added.like = index;
  }
  instructions_.push_back(added);
  batch_.add(plan, added.source);
  has_batch_ = batch_.is_worthwhile();
}

[[gnu::noinline]] bool BlockAccesses::pass_several(const BlockEntry& entry) {
  if (has_batch_ && pass_batch(entry)) return true;
  // The last is passed at once if it is the only one left to pass, as behind loads of arguments.
  bool any_is_made = false;
  for (Instruction& instruction : instructions_) {
    if (!any_is_made && &instruction == &instructions_.back())
      return take_step<true, true>(entry, instruction);
    if (!take_step<true, false>(entry, instruction)) return false;
    any_is_made |= instruction.located.is_made;
  }
  for (Instruction& instruction : instructions_) {
    if (instruction.located.is_made) take_step<false, true>(entry, instruction);
  }
  return true;
}

[[gnu::noinline, gnu::flatten]] bool BlockAccesses::pass_batch(const BlockEntry& entry) {
  const bool is_vouched = entry.now.wave.exec() != 0 && !entry.state.calls.may_blame_caller() &&
                          batch_.locate(entry.now.wave, common_) &&
                          checks_.all([&](auto& one) { return one.vouches_for_batch(entry, batch_); });
  if (is_vouched) checks_.each([&](auto& one) { one.pass_batch(entry, batch_); });
  return is_vouched;
}

}  // namespace gcn::check
