#include "emu/check/bounds/register_range.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "emu/check/state.hpp"

namespace gcn::check {
namespace {

bool uses(const SiteFacts& facts, const isa::RegisterRange& range) {
  return facts.touches.intersects(RegisterSet().add(range));
}

/// The directive and the value that would give the wave these registers.
std::string setting_for(const isa::RegisterRange& range, const emu::StepSettings& settings) {
  const unsigned end = range.first + range.count;
  if (range.file != isa::RegisterFile::vector) return fmt::format(".amdhsa_next_free_sgpr to {}", end);
  const bool is_unified = settings.target.agprs == isa::AgprFile::unified;
  if (range.first >= isa::kFirstAgpr)
    return fmt::format(".amdhsa_next_free_vgpr to {}",
                       end - isa::kFirstAgpr + (is_unified ? settings.vgprs : 0));
  if (is_unified)
    return fmt::format(".amdhsa_accum_offset to {}, and .amdhsa_next_free_vgpr with it", (end + 3) / 4 * 4);
  return fmt::format(".amdhsa_next_free_vgpr to {}", end);
}

}  // namespace

RegisterRangeCheck::RegisterRangeCheck(Common& common)
    : settings_(common.settings), reporter_(common.reporter) {
  const auto add = [this](uint16_t special, unsigned from_top) {
    const auto first = static_cast<uint16_t>(settings_.sgprs - from_top);
    if (from_top == 0 || first >= settings_.target.numbered_sgprs) return;
    aliases_.push_back({{isa::RegisterFile::scalar, special, 2}, {isa::RegisterFile::scalar, first, 2}});
  };
  add(isa::kVcc, 2);
  add(isa::kXnackMask, settings_.target.xnack_mask_from_top);
  add(isa::kFlatScratch, settings_.target.flat_scratch_from_top);
}

// An alias matters from the point that the second of its two names turns up. Every flat instruction may
// read FLAT_SCRATCH, so only a write shows that a kernel uses a special register.
bool RegisterRangeCheck::concerns(const SiteFacts& facts) {
  bool clashes = false;
  for (Alias& alias : aliases_) {
    const bool special = facts.writes.intersects(RegisterSet().add(alias.special));
    const bool numbered = uses(facts, alias.numbered);
    if (special && alias.special_user == nullptr) alias.special_user = &facts;
    if (numbered && alias.numbered_user == nullptr) alias.numbered_user = &facts;
    const bool first_of_its_name = alias.special_user == &facts || alias.numbered_user == &facts;
    clashes |= first_of_its_name && alias.special_user != nullptr && alias.numbered_user != nullptr;
  }
  return clashes || missing_register(facts).has_value();
}

std::optional<isa::RegisterRange> RegisterRangeCheck::missing_register(const SiteFacts& facts) const {
  for (size_t slot = 0; slot < isa::kSlotCount; ++slot) {
    const isa::Operand& named = facts.site.instruction[static_cast<isa::Slot>(slot)];
    const isa::RegisterRange range = range_of(facts.instruction[static_cast<isa::Slot>(slot)]);
    if (range.count == 0 || (named.is_scalar() && named.index >= isa::kSgprCount)) continue;
    const unsigned sgprs = std::min(settings_.sgprs, settings_.target.numbered_sgprs);
    if (named.is_vgpr() && !settings_.has_vector_registers(range.first, range.count)) return range;
    if (named.is_scalar() && range.first + range.count > sgprs) return range;
  }
  return std::nullopt;
}

void RegisterRangeCheck::plan_site(SitePlan& plan) {
  const isa::Instruction& named = plan.facts.site.instruction;
  const bool is_as_named = named.dst == plan.facts.instruction.dst && named.src == plan.facts.instruction.src;
  // Until M0 is known, the registers that a relative move names say nothing.
  plan.has_doubtful_registers = (moves_relative(named.op) && is_as_named) || concerns(plan.facts);
}

bool RegisterRangeCheck::agrees_with(const RegisterRangeCheck& other) {
  for (size_t index = 0; index < aliases_.size(); ++index) {
    Alias& alias = aliases_[index];
    if (alias.special_user == nullptr) alias.special_user = other.aliases_[index].special_user;
    if (alias.numbered_user == nullptr) alias.numbered_user = other.aliases_[index].numbered_user;
    if (alias.special_user != nullptr && alias.numbered_user != nullptr) return false;
  }
  return true;
}

bool RegisterRangeCheck::may_find_clash(const Foresight& foresight) const {
  const auto may_be_used = [&foresight](const isa::RegisterRange& range) {
    return !(RegisterSet().add(range) -= foresight.untouched).empty();
  };
  return std::ranges::any_of(aliases_, [&](const Alias& alias) {
    return may_be_used(alias.special) && may_be_used(alias.numbered);
  });
}

bool RegisterRangeCheck::vouches_for_site(const SitePlan& plan) { return !plan.has_doubtful_registers; }

bool RegisterRangeCheck::has_its_registers(const Context& at) {
  if (!at.plan.has_doubtful_registers) return true;
  if (const std::optional<isa::RegisterRange> range = missing_register(at.facts)) {
    report_missing(at, *range);
    return false;
  }
  for (const Alias& alias : aliases_) check_alias(at, alias);
  return true;
}

void RegisterRangeCheck::report_missing(const ProgramPoint& point, const isa::RegisterRange& range) {
  reporter_.report({emu::FindingKind::register_out_of_range, point.place(point.wave().exec())}, [&] {
    const bool vector = range.file == isa::RegisterFile::vector;
    const isa::Instruction& named = point.facts.site.instruction;
    const bool indexed = named.dst != point.facts.instruction.dst || named.src != point.facts.instruction.src;
    const bool agpr = vector && range.first >= isa::kFirstAgpr && !indexed;
    const std::string allocation = fmt::format("the {} {} that the wave has",
                                               agpr     ? settings_.agprs
                                               : vector ? settings_.vgprs
                                                        : settings_.sgprs,
                                               agpr     ? "AGPRs"
                                               : vector ? "VGPRs"
                                                        : "SGPRs");
    const std::string effect =
        fmt::format("the hardware reads {}0 instead, and drops a write", vector ? 'v' : 's');
    if (indexed) {
      return fmt::format("the index in M0 ({:#x}) leads past {}; {}", point.wave().m0(), allocation, effect);
    }
    return fmt::format("{} is past {}; {}; raise {}", to_string(range), allocation, effect,
                       setting_for(range, settings_));
  });
}

void RegisterRangeCheck::check_alias(const ProgramPoint& point, const Alias& alias) {
  if (alias.special_user == nullptr || alias.numbered_user == nullptr) return;
  if (&point.facts != alias.special_user && &point.facts != alias.numbered_user) return;
  const emu::LaneMask lanes = point.wave().exec();
  const Occurrence occurrence{emu::FindingKind::register_out_of_range,
                              point.place_of(*alias.numbered_user, lanes),
                              point.place_of(*alias.special_user, lanes), "the write that would change it"};
  reporter_.report(occurrence, [&] {
    return fmt::format(
        "{} is where the hardware keeps {} in an allocation of {} SGPRs, and the kernel uses both; "
        "raise .amdhsa_next_free_sgpr",
        to_string(alias.numbered), to_string(alias.special), settings_.sgprs);
  });
}

}  // namespace gcn::check
