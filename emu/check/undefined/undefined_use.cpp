#include "emu/check/undefined/undefined_use.hpp"

#include <fmt/core.h>

#include "emu/check/names.hpp"

namespace gcn::check {
namespace {

emu::FindingKind finding_kind_of(const Origin& origin) {
  switch (origin.kind) {
    case Origin::Kind::lds: return emu::FindingKind::lds_uninitialized;
    case Origin::Kind::global: return emu::FindingKind::global_uninitialized;
    case Origin::Kind::past_buffer: return emu::FindingKind::global_out_of_range;
    default: return emu::FindingKind::register_uninitialized;
  }
}

std::string describe_origin(const emu::Launch& launch, const Origin& origin) {
  const auto from = [&](emu::Space space) {
    return "an uninitialised value from " + describe_address(launch, space, origin.address);
  };
  switch (origin.kind) {
    case Origin::Kind::lds: return from(emu::Space::lds);
    case Origin::Kind::global: return from(emu::Space::global);
    case Origin::Kind::scratch: return from(emu::Space::scratch);
    case Origin::Kind::variable:
      return fmt::format("an uninitialised value from '{}', which was never set",
                         launch.program().facts().mark_at(origin.address)->name);
    case Origin::Kind::past_buffer:
      return fmt::format("a value that a scalar load took from address {:#x}, {}", origin.address,
                         launch.device().memory().describe(origin.address, 1));
    default:
      return fmt::format("an uninitialised value from {}, which was read before it was written",
                         register_name(static_cast<Register>(origin.address)));
  }
}

}  // namespace

void report_undefined_use(Reporter& reporter, const ProgramPoint& point, emu::LaneMask lanes,
                          const Origin& origin, const std::function<std::string()>& use) {
  Occurrence occurrence{
      finding_kind_of(origin),
      point.place(lanes),
      {},
      origin.kind == Origin::Kind::variable ? "where it is declared" : "the read that it came from"};
  if (origin.site != point.blamed.site.number) {
    occurrence.other = {reporter.pc_of(origin.site), point.wave().workgroup, origin.wave,
                        emu::lane_bit(origin.lane)};
  }
  reporter.report(occurrence,
                  [&] { return fmt::format("{} {}", use(), describe_origin(reporter.launch(), origin)); });
}

void require_defined(Reporter& reporter, const ProgramPoint& point, ShadowRegisters& registers, Register id,
                     emu::LaneMask lanes, const char* use) {
  const emu::LaneMask undefined = registers.undefined(id) & lanes;
  if (undefined == 0) return;
  const Origin origin = registers.read(point, id, first_lane(undefined)).origin;
  report_undefined_use(reporter, point, undefined & point.wave().exec(), origin, [use] { return use; });
  registers.define(id, undefined);
}

bool check_m0(Reporter& reporter, const ProgramPoint& point, const ShadowRegisters& registers, uint32_t field,
              bool as_limit) {
  const Taint m0 = registers.peek(isa::kM0, 0);
  if ((m0.bits & field) == 0) return true;
  const emu::LaneMask lanes = point.wave().exec();
  if (m0.origin.kind != Origin::Kind::unread) {
    report_undefined_use(reporter, point, lanes, m0.origin,
                         [] { return "this instruction uses M0, which holds"; });
    return false;
  }
  reporter.report({emu::FindingKind::m0_unset, point.place(lanes)}, [&] {
    if (!as_limit)
      return std::string("this instruction takes its address or index from M0, which was never set");
    return fmt::format(
        "M0 was never set, and on {} it limits every LDS address; put `s_mov_b32 m0, -1` before the "
        "first DS instruction",
        reporter.launch().dispatch().target.name);
  });
  return false;
}

}  // namespace gcn::check
