#include "emu/check/source/value_marks.hpp"

#include <fmt/core.h>

#include "emu/check/state.hpp"

namespace gcn::check {
namespace {

enum IndexOperand : uint8_t { kPosition, kArray, kAccessedBytes };

emu::FindingKind stray_kind_of(emu::SourceSpace space) {
  switch (space) {
    case emu::SourceSpace::local: return emu::FindingKind::lds_out_of_range;
    case emu::SourceSpace::own: return emu::FindingKind::private_out_of_range;
    default: return emu::FindingKind::global_out_of_range;
  }
}

const char* access_word(const emu::Mark& mark) { return mark.is_store ? "store to" : "load from"; }

}  // namespace

std::vector<isa::Operand> registers_of_test(const emu::Mark& mark) {
  std::vector<isa::Operand> registers;
  const auto add = [&registers](isa::OperandKind kind, uint32_t index, uint8_t dwords) {
    registers.push_back({.kind = kind, .dwords = dwords, .index = static_cast<uint16_t>(index)});
  };
  if (mark.lanes < isa::kScalarFileSize - 1) add(isa::OperandKind::scalar, mark.lanes, 2);
  for (size_t index = 0; index <= kAccessedBytes && index < mark.operands.size(); ++index) {
    const auto [is_constant, value] = mark.operands[index];
    if (!is_constant && value < isa::kVectorFileSize) add(isa::OperandKind::vgpr, value, 1);
  }
  return registers;
}

bool ValueMarkCheck::vouches_for_site(const SitePlan& plan) {
  return plan.mark == nullptr || plan.mark->kind != emu::MarkKind::unset;
}

void ValueMarkCheck::plan_block(BlockPlan& block) {
  for (const SitePlan* site : block.sites) {
    if (!is_test(site->mark)) continue;
    block.tests.push_back(site->mark);
    if (site->mark->kind != emu::MarkKind::extent) continue;
    for (const isa::Operand& operand : registers_of_test(*site->mark)) block.inspected.add(operand);
  }
}

bool ValueMarkCheck::vouches_for_operands(const BlockEntry& entry) const {
  for (const emu::Mark* mark : entry.block.tests) {
    const emu::LaneMask lanes = lanes_of(*mark, entry.now.wave);
    if (lanes != 0 &&
        (mark->kind != emu::MarkKind::extent || strays_of_extent(*mark, entry.now.wave, lanes) != 0))
      return false;
  }
  return true;
}

void ValueMarkCheck::before(const Context& at) {
  const emu::Mark* mark = at.plan.mark;
  const emu::LaneMask lanes = mark != nullptr ? lanes_of(*mark, at.wave()) : 0;
  if (lanes == 0) return;
  switch (mark->kind) {
    case emu::MarkKind::subscript: return report_subscript(at, lanes);
    case emu::MarkKind::extent: return check_extent(at, lanes);
    case emu::MarkKind::division:
      return common_.reporter.report(
          {.kind = emu::FindingKind::division_by_zero, .place = at.place(lanes), .severity = Severity::note},
          [] { return "an integer division or remainder by 0; OpenCL leaves its value unspecified"; });
    case emu::MarkKind::unset: {
      if (mark->operands.empty() || mark->operands[0].value >= at.wave().vgpr.size()) return;
      return emu::for_each_lane(lanes, [&](unsigned lane) {
        at.state.registers.write(kFirstVgpr + mark->operands[0].value, lane,
                                 Taint{~0U}.read_by(at, lane, Origin::Kind::variable, mark->address));
      });
    }
    default: return;
  }
}

const emu::MarkedArray* ValueMarkCheck::array_in(const emu::Mark& mark, const emu::Wave& wave,
                                                 unsigned lane) const {
  const std::vector<emu::MarkedArray>& arrays = common_.launch.program().facts().arrays;
  const uint32_t index = operand_of(mark, kArray, wave, lane) - 1;
  return index < arrays.size() ? &arrays[index] : nullptr;
}

uint64_t ValueMarkCheck::size_of(const emu::MarkedArray& array) const {
  const std::vector<emu::PlacedArgument>& arguments = common_.launch.arguments();
  return array.argument < arguments.size() ? arguments[array.argument].argument.local_bytes : array.size;
}

void ValueMarkCheck::report_subscript(const Context& at, emu::LaneMask lanes) {
  const emu::Mark& mark = *at.plan.mark;
  const emu::MarkedArray* array = array_in(mark, at.wave(), first_lane(lanes));
  common_.reporter.report(
      {stray_kind_of(array != nullptr ? array->space : mark.space), at.place(lanes)}, [&] {
        const auto index = static_cast<int32_t>(operand_of(mark, kPosition, at.wave(), first_lane(lanes)));
        return fmt::format("{} index {} of '{}', which has {} elements", access_word(mark), index, mark.name,
                           mark.size);
      });
}

// The code does not know the size of a `local` argument, and so leaves each access to one to this test.
[[gnu::noinline]] emu::LaneMask ValueMarkCheck::strays_of_extent(const emu::Mark& mark, const emu::Wave& wave,
                                                                 emu::LaneMask lanes) const {
  const auto strays_in = [&](unsigned lane, uint64_t position) {
    const emu::MarkedArray* array = array_in(mark, wave, lane);
    return array != nullptr && position + operand_of(mark, kAccessedBytes, wave, lane) > size_of(*array);
  };
  // Mostly only the position differs from lane to lane, and the furthest one tells.
  const std::vector<emu::MarkOperand>& operands = mark.operands;
  if (operands.size() > kAccessedBytes && operands[kArray].is_constant &&
      operands[kAccessedBytes].is_constant && !operands[kPosition].is_constant &&
      operands[kPosition].value < wave.vgpr.size()) {
    const LaneSpan span = common_.scans.span(wave.vgpr[operands[kPosition].value], 0, lanes);
    if (span.lowest >= 0 && !strays_in(0, span.highest)) return 0;
  }
  emu::LaneMask strays = 0;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    if (strays_in(lane, operand_of(mark, kPosition, wave, lane))) strays |= emu::lane_bit(lane);
  });
  return strays;
}

void ValueMarkCheck::check_extent(const Context& at, emu::LaneMask lanes) {
  const emu::Mark& mark = *at.plan.mark;
  const auto operand = [&](IndexOperand which, unsigned lane) {
    return operand_of(mark, which, at.wave(), lane);
  };
  const emu::LaneMask strays = strays_of_extent(mark, at.wave(), lanes);
  if (strays == 0) return;
  const unsigned lane = first_lane(strays);
  const emu::MarkedArray& array = *array_in(mark, at.wave(), lane);
  common_.reporter.report({stray_kind_of(array.space), at.place(strays)}, [&] {
    const int64_t offset = static_cast<int32_t>(operand(kPosition, lane));
    const int64_t bytes = operand(kAccessedBytes, lane);
    const auto whole = static_cast<int64_t>(size_of(array));
    if (bytes == 0 || offset % bytes != 0 || whole % bytes != 0)
      return fmt::format("{} bytes {} to {} of '{}', which has {} bytes", access_word(mark), offset,
                         offset + bytes - 1, array.name, whole);
    return fmt::format("{} index {} of '{}', which has {} elements of {} bytes", access_word(mark),
                       offset / bytes, array.name, whole / bytes, bytes);
  });
}

}  // namespace gcn::check
