#include "emu/check/sync/cdna_hazards.hpp"

#include <array>

#include "emu/check/sync/hazard_parties.hpp"
#include "isa/codec/matrix_passes.hpp"

namespace gcn::check {
namespace {

using isa::Op;
using Settings = const emu::StepSettings&;

/// The values of HazardFacts::matrix_rules.
enum MatrixEdition : uint8_t { kGfx908 = 1, kGfx90a, kGfx942, kGfx950 };

/// What may follow a matrix instruction.
enum class AfterMatrix : uint8_t {
  valu_reads_d,
  memory_reads_d,
  valu_writes_d,
  d_as_a_or_b,
  d_overlaps_c,
  valu_writes_c
};

/// The wait states for each of those. Unless it is of f64, they are added to the instruction's passes.
using MatrixWaits = std::array<int, 6>;
constexpr int kNoWait = -16;
// clang-format off
constexpr MatrixWaits kWaitsOnGfx908       = {2,  2,  -1, 0,  0,  -3};  // And see matrix_waits.
constexpr MatrixWaits kWaitsOnGfx90a       = {3,  3,  3,  3,  0,  -1};
constexpr MatrixWaits kF32WaitsFromGfx942  = {2,  2,  2,  2,  0,  kNoWait};
constexpr MatrixWaits kNarrowWaitsOnGfx942 = {3,  3,  3,  3,  1,  -1};
constexpr MatrixWaits kNarrowWaitsOnGfx950 = {4,  4,  4,  4,  2,  -1};
constexpr MatrixWaits kSmallF64Waits       = {6,  9,  6,  6,  4,  0};
constexpr MatrixWaits kLargeF64Waits       = {11, 18, 11, 11, 9,  0};
constexpr MatrixWaits kLargeF64OnGfx950    = {19, 18, 11, 19, 17, 0};
// clang-format on
constexpr unsigned kLongestMatrixWait = 20;

bool is_matrix(const SiteFacts& facts) { return static_cast<bool>(facts.operation.matrix); }
bool is_f64_matrix(const SiteFacts& facts) { return facts.operation.matrix.a == isa::Element::f64; }
/// Those whose inputs are narrower than f32 run in a pipeline of their own from gfx942 on.
bool is_narrow_matrix(const SiteFacts& facts) {
  return !is_f64_matrix(facts) && facts.operation.matrix.a != isa::Element::f32;
}
const isa::Operand& addend_of(const SiteFacts& facts) {
  return facts.operation.matrix.sparse ? facts.instruction.dst : facts.instruction.src[2];
}

unsigned matrix_waits(const SiteFacts& first, AfterMatrix use, const isa::Target& target) {
  const auto column = static_cast<size_t>(use);
  const uint8_t edition = target.hazards.matrix_rules;
  if (is_f64_matrix(first))
    return (first.operation.matrix.size == 4 ? kSmallF64Waits
            : edition == kGfx950             ? kLargeF64OnGfx950
                                             : kLargeF64Waits)[column];
  if (edition == kGfx908 && use == AfterMatrix::d_as_a_or_b) return 4;
  if (edition == kGfx908 && use == AfterMatrix::d_overlaps_c) return 2;
  const auto passes = static_cast<int>(isa::matrix_passes(target, first.instruction));
  const MatrixWaits& waits = edition == kGfx908                  ? kWaitsOnGfx908
                             : edition == kGfx90a                ? kWaitsOnGfx90a
                             : !is_narrow_matrix(first)          ? kF32WaitsFromGfx942
                             : edition == kGfx942 || passes == 2 ? kNarrowWaitsOnGfx942
                                                                 : kNarrowWaitsOnGfx950;
  return std::max(passes + waits[column], 0);
}

template <AfterMatrix kUse>
unsigned after_matrix(const SiteFacts& first, const SiteFacts& /*second*/, const isa::Target& target) {
  return matrix_waits(first, kUse, target);
}

unsigned before_accumulating(const SiteFacts& first, const SiteFacts& second, const isa::Target& target) {
  const uint8_t edition = target.hazards.matrix_rules;
  const isa::Operand& result = first.instruction.dst;
  const bool is_shortest = !is_f64_matrix(first) && isa::matrix_passes(target, first.instruction) == 2;
  // The unit forwards a whole result to the next instruction's C.
  if (result.index == addend_of(second).index && result.dwords == addend_of(second).dwords) {
    if (is_f64_matrix(first) && is_f64_matrix(second) && first.operation.matrix.size == 4) return 4;
    return edition >= kGfx942 && is_shortest ? 2 : 0;
  }
  const unsigned waits = matrix_waits(first, AfterMatrix::d_overlaps_c, target);
  if (edition == kGfx90a && is_f64_matrix(first) != is_f64_matrix(second))
    return is_f64_matrix(first) ? 0 : waits + 1;
  if (edition < kGfx942 || !is_narrow_matrix(second)) return waits;
  return !is_narrow_matrix(first) ? 0 : waits + (edition == kGfx950 && is_shortest ? 1 : 0);
}

unsigned after_agpr_write(const SiteFacts& first, const SiteFacts& second, const isa::Target& /*target*/) {
  return first.writes.intersects(set_of(second.instruction.src[0], second.instruction.src[1])) ? 3 : 1;
}

/// It may take the result of its like as its addend at once.
unsigned after_dot(const SiteFacts& first, const SiteFacts& second, const isa::Target& /*target*/) {
  return first.instruction.op != second.instruction.op ||
                 first.writes.intersects(set_of(second.instruction.src[0], second.instruction.src[1]))
             ? 3
             : 0;
}

RegisterSet vector_part_of(const RegisterSet& registers) {
  static const RegisterSet kVectorRegisters = RegisterSet::between(kFirstVgpr, kRegisterCount);
  return registers & kVectorRegisters;
}
bool is_plain_valu(const SiteFacts& facts) { return is_valu(facts) && !is_matrix(facts); }

bool is_transcendental(const SiteFacts& facts) {
  constexpr auto kPrefixes = std::to_array<std::string_view>(
      {"v_rcp_", "v_rsq_", "v_sqrt_", "v_exp_", "v_log_", "v_sin_", "v_cos_"});
  return std::ranges::any_of(
      kPrefixes, [&](std::string_view prefix) { return facts.operation.name.starts_with(prefix); });
}

bool writes_part_of_vgpr(const SiteFacts& facts) {
  constexpr unsigned kHighDestination = 8;
  const isa::Instruction& instruction = facts.instruction;
  if (!instruction.dst.is_vgpr()) return false;
  return instruction.encoding == isa::Encoding::sdwa
             ? instruction.sdwa.dst_sel != isa::Select::dword
             : instruction.encoding == isa::Encoding::vop3 && (instruction.op_sel & kHighDestination) != 0;
}

// The first of a pair.

RegisterSet plain_valu_result(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(is_plain_valu(facts), facts.writes);
}
RegisterSet matrix_result(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(is_matrix(facts), facts.writes);
}
RegisterSet dot_result(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(facts.operation.traits.dot, facts.writes);
}
RegisterSet transcendental_result(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(is_transcendental(facts), facts.writes);
}
RegisterSet partial_result(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(writes_part_of_vgpr(facts), set_of(facts.instruction.dst));
}

template <Op kOp>
RegisterSet result_of(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(facts.instruction.op == kOp, facts.writes);
}

// The second of a pair.

RegisterSet matrix_addend(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(is_matrix(facts), set_of(addend_of(facts)));
}

RegisterSet matrix_factors(const SiteFacts& facts, Settings /*settings*/) {
  if (!is_matrix(facts)) return {};
  RegisterSet others = vector_part_of(facts.reads);
  others -= set_of(addend_of(facts));
  return others | set_of(facts.instruction.src[0], facts.instruction.src[1]);
}

/// On gfx908, v_accvgpr_write goes through the matrix unit, and has a rule of its own for AGPRs.
RegisterSet matrix_unit_sources(const SiteFacts& facts, Settings settings) {
  if (settings.target.hazards.matrix_rules != kGfx908)
    return only_if(is_matrix(facts), vector_part_of(facts.reads));
  return only_if(is_matrix(facts) || facts.operation.traits.agpr_dst,
                 facts.reads & RegisterSet::between(kFirstVgpr, vgpr(isa::kFirstAgpr)));
}

RegisterSet matrix_unit_exec(const SiteFacts& facts, Settings settings) {
  return only_if(is_matrix(facts) ||
                     (settings.target.hazards.matrix_rules == kGfx908 && facts.operation.traits.agpr_dst),
                 pair_at(isa::kExec));
}

RegisterSet valu_sources(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(is_valu(facts), vector_part_of(facts.reads));
}
RegisterSet plain_valu_sources(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(is_plain_valu(facts), vector_part_of(facts.reads));
}
RegisterSet memory_sources(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(facts.is_memory(), vector_part_of(facts.reads));
}

RegisterSet dot_result_users(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(!is_matrix(facts), vector_part_of(is_valu(facts) ? facts.touches : facts.reads));
}

RegisterSet ordinary_valu_sources(const SiteFacts& facts, Settings settings) {
  return only_if(!is_transcendental(facts), valu_sources(facts, settings));
}
RegisterSet partial_result_users(const SiteFacts& facts, Settings settings) {
  return valu_sources(facts, settings) | partial_result(facts, settings);
}

/// A carry is forwarded in time.
RegisterSet valu_scalar_sources(const SiteFacts& facts, Settings /*settings*/) {
  RegisterSet scalars;
  for (const isa::Operand& source : facts.instruction.src) {
    if (source.is_scalar() && (source.type != isa::Type::mask || !facts.instruction.sdst))
      scalars.add(source);
  }
  return only_if(is_valu(facts), scalars);
}

RegisterSet lane_access_exec(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(is_any_of(facts, {Op::v_readlane_b32, Op::v_readfirstlane_b32, Op::v_writelane_b32}),
                 pair_at(isa::kExec));
}

bool swaps_lanes(const SiteFacts& facts) {
  return is_any_of(facts, {Op::v_permlane16_swap_b32, Op::v_permlane32_swap_b32});
}
RegisterSet lane_swap_sources(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(swaps_lanes(facts), vector_part_of(facts.reads));
}
RegisterSet lane_swap_exec(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(swaps_lanes(facts), pair_at(isa::kExec));
}

}  // namespace

std::vector<HazardRule> cdna_hazard_rules_of(const isa::Target& target) {
  using enum AfterMatrix;
  constexpr std::string_view kAfterMatrix = "a matrix instruction writes";
  const isa::HazardFacts& has = target.hazards;
  const bool matrix = has.matrix_rules != 0;
  const bool gfx908 = has.matrix_rules == kGfx908;
  return rules_that_apply({
      {matrix, {plain_valu_result, matrix_unit_sources, 2, kAfterValu}},
      {matrix, {plain_valu_result, matrix_unit_exec, 4, kAfterValu}},
      {matrix,
       {matrix_result, plain_valu_sources, kLongestMatrixWait, kAfterMatrix, after_matrix<valu_reads_d>}},
      {matrix,
       {matrix_result, memory_sources, kLongestMatrixWait, kAfterMatrix, after_matrix<memory_reads_d>}},
      {matrix,
       {matrix_result, plain_valu_result, kLongestMatrixWait, kAfterMatrix, after_matrix<valu_writes_d>}},
      {matrix, {matrix_result, matrix_factors, kLongestMatrixWait, kAfterMatrix, after_matrix<d_as_a_or_b>}},
      {matrix, {matrix_result, matrix_addend, kLongestMatrixWait, kAfterMatrix, before_accumulating}},
      {matrix,
       {matrix_addend, plain_valu_result, kLongestMatrixWait, "a matrix instruction reads",
        after_matrix<valu_writes_c>}},
      {gfx908,
       {result_of<Op::v_accvgpr_write_b32>, valu_sources, 3, "v_accvgpr_write writes", after_agpr_write}},
      {gfx908, {result_of<Op::v_accvgpr_read_b32>, memory_sources, 2, "v_accvgpr_read writes"}},
      {has.dot_then_use, {dot_result, dot_result_users, 3, "a dot product writes", after_dot}},
      {has.valu_forwarding, {valu_result, valu_scalar_sources, 2, kAfterValu}},
      {has.valu_forwarding,
       {transcendental_result, ordinary_valu_sources, 1, "a transcendental instruction writes"}},
      {has.valu_forwarding, {partial_result, partial_result_users, 1, "an instruction writes part of"}},
      {has.valu_forwarding, {valu_result, readlane_source, 1, kAfterValu}},
      {has.valu_forwarding, {valu_result, lane_access_exec, 4, kAfterValu}},
      {has.valu_then_lane_swap, {valu_result, lane_swap_sources, 2, kAfterValu}},
      {has.valu_then_lane_swap, {valu_result, lane_swap_exec, 4, kAfterValu}},
  });
}

}  // namespace gcn::check
