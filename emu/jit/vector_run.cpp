#include "emu/jit/vector_run.hpp"

#include <utility>
#include <vector>

#include "emu/jit/chunk_body.hpp"
#include "emu/jit/load_emitter.hpp"
#include "emu/jit/recipes.hpp"
#include "emu/jit/row_emitter.hpp"
#include "emu/jit/vector_lowering.hpp"
#include "emu/semantics/vector/operands.hpp"

namespace gcn::emu::jit {
namespace {

using Form = ChunkNode::Form;
using Shape = VectorSource::Shape;
using SourceKind = VectorSource::Kind;

/// A short loop lets the CPU overlap its chunks, and so hide the latency of dependent instructions.
constexpr size_t kLongestRun = 64;
/// In guest instructions. Fewer do not pay for a loop of their own.
constexpr int kShortestRest = 8;
/// So that the frame has a slot for each.
constexpr size_t kMostNodes = Frame::kSlots / 2;
/// The later mask registers are those of the ScalarCache.
constexpr size_t kMasksBesideCache = 3;
constexpr size_t kMostStores = 8;
/// So that 16 bits can number those of one more run.
constexpr size_t kMostSteps = 60'000;

std::span<const VectorSource> parameters_of(const VectorPlan& plan) {
  return {plan.parameters.data(), plan.parameter_count};
}

bool can_compile(const VectorSource& source, Kind parameter) {
  if (parameter == Kind::boolean && (source.kind != SourceKind::mask || source.is_modified())) return false;
  return source.kind <= SourceKind::mask && source.scalar.kind <= ScalarSource::Kind::pair &&
         source.shape != Shape::widened_half;
}

bool can_compile(const VectorPlan& plan, const Recording& recording, Mode mode) {
  for (size_t index = 0; index < plan.parameter_count; ++index) {
    if (!can_compile(plan.parameters[index], recording.terms[index].kind)) return false;
  }
  const bool rounds_to_nearest =
      mode.f32().rounding == Rounding::nearest_even && mode.f64_f16().rounding == Rounding::nearest_even;
  const bool extends_sign =
      plan.destination.field != isa::Select::dword && plan.destination.unused == isa::Unused::sext;
  const bool writes_odd_mask = plan.has_flags && (plan.flags.dwords != 2 || plan.flags.index % 2 != 0);
  return (rounds_to_nearest || plan.rounding == RoundingField::none) && !extends_sign && !writes_odd_mask;
}

/// The host flushes for free, but for all widths at once. Where that is wrong, or is not worth a change of
/// mode, instructions do the flushing.
std::optional<HostFloatMode> float_mode_for(const Recording& recording, Mode mode) {
  std::optional<HostFloatMode> wanted;
  for (const Term& term : recording.terms) {
    if (term.inputs == Denormals::keep || term.output == Denormals::keep)
      return HostFloatMode::keep_denormals;
    if (term.inputs == Denormals::flush || term.output == Denormals::flush) {
      wanted = mode.f32().flush_outputs ? HostFloatMode::flush_denormals : HostFloatMode::keep_denormals;
    }
  }
  return wanted;
}

}  // namespace

bool VectorRun::add(const isa::Instruction& instruction, uint64_t pc, Mode mode) {
  const StepSettings& settings = context_.settings;
  if (instruction.encoding == isa::Encoding::dpp) return false;
  const std::optional<Recording> recording = record_operation(instruction, mode, settings.target.generation);
  if (!recording) return false;
  const VectorPlan plan = plan_vector(instruction, settings);
  if (!can_compile(plan, *recording, mode)) return false;

  const std::optional<HostFloatMode> float_mode = float_mode_for(*recording, mode);
  if (must_finish_before(plan, float_mode, pc)) finish(pc);
  if (float_mode) pending_.float_mode = float_mode;

  std::vector<WideChunk> parameters;
  for (const VectorSource& source : parameters_of(plan)) parameters.push_back(parameter(source));
  const std::vector<WideChunk> values = lower_to_chunks(pending_.program, *recording, parameters,
                                                        float_mode.value_or(HostFloatMode::keep_denormals));
  pending_.rows.shapes().follow(pending_.program, *recording, values);

  const uint64_t next_pc = pc + instruction.size;
  if (recording->value) write(plan.destination, values[*recording->value]);
  if (plan.has_flags) {
    forget(scalar_pair(plan.flags.index));
    pending_.results.masks[plan.flags.index] = values[*recording->flag].first;
  }
  if (plan.flags_to_exec) pending_.results.masks[isa::kExec] = values[*recording->flag].first;
  for (const std::optional<uint16_t>& term : {recording->value, recording->flag}) {
    if (!term) continue;
    count(values[*term].first);
    count(values[*term].second);
  }
  if (pending_.results.masks.contains(isa::kExec)) finish(next_pc);
  return true;
}

void VectorRun::add(FusedLoad& load, uint64_t pc) {
  const Transfer& transfer = load.transfer();
  const ScalarSet reads =
      liveness_.effects_at(pc).scalar_reads | ScalarSet().set(isa::kM0, transfer.limited_by_m0);
  // A flat load can read private memory.
  const bool follows_store =
      !pending_.stores.empty() || (transfer.space == Transfer::Space::global && stores_privately());
  if (is_long(pc) || follows_store || (reads & masks_held_back()).any()) finish(pc);
  pending_.read_by_loads |= reads;
  set_lds_limit_for(transfer);

  const Chunk low = vgpr(transfer.address);
  const std::optional<Chunk> high =
      load.has_wide_address() ? std::optional(vgpr(transfer.address + 1)) : std::nullopt;
  const std::array<Chunk, 4> values = load.lower(pending_.program, low, high.value_or(low));
  const bool goes_by_rows =
      add_to_rows({transfer, load.memory(), pc, low, high, {values.begin(), values.begin() + load.dwords()}});
  for (unsigned k = 0; k < load.dwords(); ++k) {
    pending_.results.vgprs[transfer.destination + k] = values[k];
    pending_.program.count_towards_length(values[k], goes_by_rows);
    // Whether one dword of a load is in range can depend on the others.
    if (transfer.space == Transfer::Space::global || load.dwords() > 1)
      pending_.results.loads.push_back(values[k]);
  }
  pending_.may_fault |= transfer.space == Transfer::Space::global;
}

bool VectorRun::add_store(const Transfer& transfer, const isa::Instruction& instruction, uint64_t pc,
                          const asmjit::Label& declined) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  if (memory.action != isa::Action::store || transfer.space == Transfer::Space::scratch) return false;
  const ScalarSet reads =
      liveness_.effects_at(pc).scalar_reads | ScalarSet().set(isa::kM0, transfer.limited_by_m0);
  if (pending_.stores.size() == kMostStores || (reads & masks_held_back()).any()) finish(pc);
  const std::optional<Chunk> high =
      instruction.address.dwords == 2 ? std::optional(vgpr(transfer.address + 1)) : std::nullopt;
  if (!add_to_rows({transfer, memory, pc, vgpr(transfer.address), high})) return false;
  set_lds_limit_for(transfer);
  Store& store = pending_.stores.emplace_back(Store{&transfer, pc, declined});
  for (const isa::Operand& data : instruction.data) {
    for (unsigned k = 0; data && k < data.dwords; ++k) store.data.push_back(data.index + k);
  }
  return true;
}

bool VectorRun::stores_privately() const {
  return pending_.results.vgprs.lower_bound(kFirstPrivateRow) != pending_.results.vgprs.end();
}

void VectorRun::make_way_for_private(const Transfer& transfer, bool stores, uint64_t pc) {
  const ScalarSet reads = liveness_.effects_at(pc).scalar_reads;
  const bool is_elsewhere = pending_.private_frame && *pending_.private_frame != private_frame_of(transfer);
  if (is_long(pc) || !pending_.stores.empty() || is_elsewhere || (stores && pending_.may_fault) ||
      (reads & masks_held_back()).any()) {
    finish(pc);
  }
}

void VectorRun::add_private(const Transfer& transfer, bool stores, uint64_t pc,
                            const asmjit::Label& declined) {
  const uint32_t first_row = transfer.offset / sizeof(uint32_t);
  if (first_row + transfer.repeats > pending_.private_rows) {
    pending_.private_rows = first_row + transfer.repeats;
    emit_opening_of_scratch(a_, transfer, pending_.private_rows, declined);
    scalars_.forget();
  }
  pending_.private_frame = private_frame_of(transfer);
  pending_.read_by_loads |= liveness_.effects_at(pc).scalar_reads;
  for (unsigned k = 0; k < transfer.repeats; ++k) {
    const unsigned row = kFirstPrivateRow + first_row + k;
    const Chunk value = vgpr(stores ? transfer.data + k : row);
    pending_.results.vgprs[stores ? row : transfer.destination + k] = value;
  }
}

bool VectorRun::add_to_rows(const RowVersion::Access& access) {
  const auto failures = context_.lessons.row_failures.find(access.pc);
  if (failures != context_.lessons.row_failures.end() && failures->second >= Lessons::kMostRowFailures)
    return false;
  if (context_.rows.steps.size() >= kMostSteps) return false;
  if (context_.rows.buffers + pending_.rows.address_count() >= Frame::kRowBuffers) return false;
  return pending_.rows.add(pending_.program, access, [this](const ScalarSource& source, unsigned dword) {
    return scalar_dword(source, dword);
  });
}

void VectorRun::set_lds_limit_for(const Transfer& transfer) {
  if (transfer.limited_by_m0 && !std::exchange(pending_.has_lds_limit, true)) emit_lds_limit(a_);
}

/// A value that has a shape is mostly an address, and computed for the leads alone.
void VectorRun::count(Chunk value) {
  pending_.program.count_towards_length(value,
                                        pending_.rows.shapes().of(pending_.program, value).has_value());
}

bool VectorRun::is_long(uint64_t pc) const {
  if (pending_.program.nodes().size() > kMostNodes) return true;
  return pending_.program.instruction_count() > kLongestRun && !liveness_.branches_within(kShortestRest, pc);
}

ScalarSet VectorRun::masks_held_back() const {
  ScalarSet registers;
  for (const auto& [pair, chunk] : pending_.results.masks) registers |= scalar_pair(pair);
  return registers;
}

bool VectorRun::must_finish_before(const VectorPlan& plan, std::optional<HostFloatMode> float_mode,
                                   uint64_t pc) const {
  const ScalarSet held_back = masks_held_back();
  for (const VectorSource& source : parameters_of(plan)) {
    if (source.kind == SourceKind::vgpr || source.scalar.kind == ScalarSource::Kind::constant) continue;
    if (source.kind == SourceKind::mask && pending_.results.masks.contains(source.scalar.index)) continue;
    if ((held_back & scalar_pair(source.scalar.index)).any()) return true;
  }
  return is_long(pc) || !pending_.stores.empty() ||
         pending_.results.masks.size() + 2 > ChunkResults::kMostMasks ||
         (float_mode && pending_.float_mode && float_mode != pending_.float_mode);
}

void VectorRun::make_way_for_scalar(uint64_t pc) {
  const Effects& effects = liveness_.effects_at(pc);
  if (!pending_.stores.empty() ||
      (effects.scalar_writes & (scalar_pair(isa::kExec) | pending_.read_by_loads)).any() ||
      ((effects.scalar_reads | effects.scalar_writes) & masks_held_back()).any()) {
    finish(pc);
  }
  forget(effects.scalar_writes);
}

void VectorRun::forget(const ScalarSet& overwritten) {
  std::erase_if(pending_.broadcasts, [&](const auto& copy) { return overwritten[copy.first]; });
  std::erase_if(pending_.mask_copies,
                [&](const auto& copy) { return (overwritten & scalar_pair(copy.first)).any(); });
}

ChunkResults VectorRun::results_live_at(uint64_t pc) const {
  ChunkResults results = pending_.results;

  const VgprSet live = liveness_.live_vgprs(results.real_vgprs(), pc, results.masks.contains(isa::kExec));
  std::erase_if(results.vgprs,
                [&](const auto& result) { return result.first < kFirstPrivateRow && !live[result.first]; });
  std::erase_if(results.masks,
                [&](const auto& result) { return liveness_.are_dead(scalar_pair(result.first), pc); });
  return results;
}

void VectorRun::finish(uint64_t pc) {
  if (pending_.float_mode) set_float_mode(*pending_.float_mode);
  if (pending_.rows.empty()) {
    emit_general_version(pc, false);
  } else {
    emit_both_versions(pc);
    scalars_.forget();
  }

  pending_ = {ChunkProgram(pending_.program.host())};
}

void VectorRun::finish_briefly(uint64_t pc) {
  if (pending_.float_mode) set_float_mode(*pending_.float_mode);
  emit_general_version(pc, true);
}

void VectorRun::emit_general_version(uint64_t pc, bool is_rare) {
  const ChunkResults results = results_live_at(pending_.stores.empty() ? pc : pending_.stores.front().pc);
  if (!results.vgprs.empty() || !results.masks.empty() || pending_.may_fault) {
    forget_rows(results.real_vgprs());
    emit_chunk_loop(a_, constants_, pending_.program, results,
                    {pending_.slots, pending_.may_fault ? context_.routines.leave : nullptr, is_rare,
                     is_rare ? nullptr : &context_.unrolling_left});
    if (!is_rare) take_note_of_masks(results);
  }
  for (const Store& store : pending_.stores) emit_attempt(a_, *store.transfer, store.declined);
}

/// The loop has used all host registers, and left its masks in some.
void VectorRun::take_note_of_masks(const ChunkResults& results) {
  scalars_.forget();
  auto held = kMaskRegisters.begin();
  for (const auto& [pair, node] : results.masks) {
    if (held != kMaskRegisters.begin() + kMasksBesideCache) scalars_.remember(pair, *held++);
  }
}

void VectorRun::forget_rows(const VgprSet& written) {
  emit_forgetting_of_rows(a_, written & ~forgotten_rows_);
  forgotten_rows_ |= written;
}

void VectorRun::emit_both_versions(uint64_t pc) {
  forgotten_rows_.reset();
  ChunkResults results = results_live_at(pc);
  for (const Store& store : pending_.stores) {
    for (const unsigned index : store.data) {
      if (pending_.results.vgprs.contains(index)) results.vgprs[index] = pending_.results.vgprs[index];
    }
  }
  const asmjit::Label general = a_.newLabel();
  const asmjit::Label done = a_.newLabel();
  pending_.rows.emit(pending_.program, results,
                     {a_, constants_, context_.routines, context_.rows, context_.fused_blocks.back(),
                      context_.unrolling_left, pending_.slots, general});
  a_.bind(done);
  pending_.rows = {};
  constants_.emit_later([run = *this, pc, general, done]() mutable {
    run.a_.bind(general);
    run.emit_general_version(pc, true);
    run.a_.jmp(done);
  });
}

void VectorRun::set_float_mode(HostFloatMode mode) {
  if (std::exchange(host_float_mode_, mode) == mode) return;
  const x86::Mem current = frame_field(offsetof(Frame, float_mode), sizeof mode);
  const asmjit::Label is_set = a_.newLabel();
  a_.cmp(current, mode);
  a_.short_().je(is_set);
  a_.mov(current, mode);
  a_.vldmxcsr(current);
  a_.bind(is_set);
}

Chunk VectorRun::vgpr(unsigned index) {
  const auto written = pending_.results.vgprs.find(index);
  if (written != pending_.results.vgprs.end()) return written->second;
  const size_t known_nodes = pending_.program.nodes().size();
  const Chunk input = pending_.program.leaf(Form::vgpr, index);
  if (input < known_nodes || index >= kFirstPrivateRow ||
      context_.lessons.shapeless_inputs.contains({block_pc_, index}))
    return input;
  if (const std::optional<RowSteps> steps = steps_of(sample_.vgpr[index], sample_.exec()))
    pending_.rows.shapes().guess_input(input, *steps);
  return input;
}

Chunk VectorRun::scalar_dword(const ScalarSource& source, unsigned dword) {
  if (source.kind == ScalarSource::Kind::constant) {
    return pending_.program.dwords(static_cast<uint32_t>(source.constant >> (32 * dword)));
  }
  const auto [copy, added] = pending_.broadcasts.try_emplace(source.index + dword);
  if (added) {
    asmjit::Operand from = scalars_.read(source.index + dword, 1);
    if (from.isReg()) {
      a_.emit(Inst::kIdVmovd, x86::xmm0, from);
      from = x86::xmm0;
    }
    a_.emit(Inst::kIdVpbroadcastd, x86::ymm0, from);
    a_.vmovaps(frame_slot(pending_.slots, kRepeatingBytes), x86::ymm0);
    copy->second = pending_.program.leaf(Form::slot, pending_.slots++);
    pending_.rows.shapes().guess_scalar(copy->second, sample_.sgpr[source.index + dword]);
  }
  return copy->second;
}

Chunk VectorRun::mask(const ScalarSource& source) {
  const bool is_constant = source.kind == ScalarSource::Kind::constant;
  if (!is_constant && pending_.results.masks.contains(source.index))
    return pending_.results.masks[source.index];
  if (!is_constant && pending_.mask_copies.contains(source.index)) return pending_.mask_copies[source.index];
  a_.emit(x86::Inst::kIdMov, x86::rax,
          is_constant ? asmjit::Operand(asmjit::Imm(source.constant)) : scalars_.read(source.index, 2));
  a_.mov(frame_slot(pending_.slots, sizeof(LaneMask)), x86::rax);
  const Chunk copy = pending_.program.leaf(Form::lane_mask, pending_.slots++);
  if (!is_constant) pending_.mask_copies[source.index] = copy;
  const LaneMask active_bits = source.read(sample_) & sample_.exec();
  if (active_bits == 0 || active_bits == sample_.exec()) pending_.rows.shapes().guess_input(copy, {});
  return copy;
}

Chunk VectorRun::field_of(Chunk value, isa::Select select, bool is_signed) {
  ChunkProgram& p = pending_.program;
  const auto [position, width] = BitField::of(select);
  return p.shift_right(p.shift_left(value, p.dwords(32 - position - width)), p.dwords(32 - width), is_signed);
}

WideChunk VectorRun::parameter(const VectorSource& source) {
  ChunkProgram& p = pending_.program;
  if (source.kind == SourceKind::mask) {
    const Chunk bits = mask(source.scalar);
    return {bits, bits};
  }
  const auto dword = [&](unsigned k) {
    return source.kind == SourceKind::vgpr ? vgpr(source.index + k) : scalar_dword(source.scalar, k);
  };
  if (source.dwords == 2) {
    const WideChunk whole = p.join(dword(0), dword(1));
    const auto with_sign = [&](Chunk half) {
      return p.bit_xor(p.bit_and(half, p.qwords(~(uint64_t{source.cleared} << 32))),
                       p.qwords(uint64_t{source.flipped} << 32));
    };
    return {with_sign(whole.first), with_sign(whole.second)};
  }
  Chunk value = field_of(dword(0), source.low, source.shape == Shape::signed_field);
  if (source.shape == Shape::two_words) {
    value = p.bit_or(value, p.shift_left(field_of(dword(0), source.high, false), p.dwords(16)));
  } else if (source.shape == Shape::whole) {
    value = dword(0);
  }
  value = p.bit_xor(p.bit_and(value, p.dwords(~source.cleared)), p.dwords(source.flipped));
  return {value, value};
}

void VectorRun::write(const VectorDestination& destination, WideChunk value) {
  ChunkProgram& p = pending_.program;
  std::map<unsigned, Chunk>& vgprs = pending_.results.vgprs;
  if (destination.dwords == 2) {
    vgprs[destination.index] = p.low_of(value);
    vgprs[destination.index + 1] = p.high_of(value);
    return;
  }
  const auto [position, width] = BitField::of(destination.field);
  const uint32_t field = UINT32_MAX >> (32 - width) << position;
  const uint32_t preserved = destination.unused == isa::Unused::preserve ? ~field : 0;
  const Chunk merged = p.bit_or(p.bit_and(p.shift_left(value.first, p.dwords(position)), p.dwords(field)),
                                p.bit_and(vgpr(destination.index), p.dwords(preserved)));
  vgprs[destination.index] = merged;
}

}  // namespace gcn::emu::jit
