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

bool ValueMarkCheck::vouches_for_site(const SitePlan& plan) { return plan.mark == nullptr; }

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

const emu::MarkedArray* ValueMarkCheck::array_in(const Context& at, unsigned lane) const {
  const std::vector<emu::MarkedArray>& arrays = common_.launch.program().facts().arrays;
  const uint32_t index = operand_of(*at.plan.mark, kArray, at.wave(), lane) - 1;
  return index < arrays.size() ? &arrays[index] : nullptr;
}

uint64_t ValueMarkCheck::size_of(const emu::MarkedArray& array) const {
  const std::vector<emu::PlacedArgument>& arguments = common_.launch.arguments();
  return array.argument < arguments.size() ? arguments[array.argument].argument.local_bytes : array.size;
}

void ValueMarkCheck::report_subscript(const Context& at, emu::LaneMask lanes) {
  const emu::Mark& mark = *at.plan.mark;
  const emu::MarkedArray* array = array_in(at, first_lane(lanes));
  common_.reporter.report(
      {stray_kind_of(array != nullptr ? array->space : mark.space), at.place(lanes)}, [&] {
        const auto index = static_cast<int32_t>(operand_of(mark, kPosition, at.wave(), first_lane(lanes)));
        return fmt::format("{} index {} of '{}', which has {} elements", access_word(mark), index, mark.name,
                           mark.size);
      });
}

// The code does not know the size of a `local` argument, and so leaves each access to one to this test.
void ValueMarkCheck::check_extent(const Context& at, emu::LaneMask lanes) {
  const emu::Mark& mark = *at.plan.mark;
  const auto operand = [&](IndexOperand which, unsigned lane) {
    return operand_of(mark, which, at.wave(), lane);
  };
  emu::LaneMask strays = 0;
  uint32_t known_array = 0;
  uint64_t size = UINT64_MAX;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    if (operand(kArray, lane) != known_array) {
      known_array = operand(kArray, lane);
      size = array_in(at, lane) != nullptr ? size_of(*array_in(at, lane)) : UINT64_MAX;
    }
    if (uint64_t{operand(kPosition, lane)} + operand(kAccessedBytes, lane) > size)
      strays |= emu::lane_bit(lane);
  });
  if (strays == 0) return;
  const unsigned lane = first_lane(strays);
  const emu::MarkedArray& array = *array_in(at, lane);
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
