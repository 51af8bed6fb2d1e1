// The part of VectorRun that takes in loads and stores.
#include <utility>

#include "emu/jit/load_emitter.hpp"
#include "emu/jit/vector_run.hpp"

namespace gcn::emu::jit {
namespace {

constexpr size_t kMostStores = 8;
/// So that 16 bits can number those of one more run.
constexpr size_t kMostSteps = 60'000;
/// Addresses take their RecentBuffer only when the loop is emitted. No block can take more before that.
constexpr size_t kSpareRecentBuffers = size_t{2} * kLongestBlock;

}  // namespace

ScalarSet VectorRun::scalars_read_by(const Transfer& transfer, uint64_t pc) const {
  return liveness_.effects_at(pc).scalar_reads | ScalarSet().set(isa::kM0, transfer.addressing.limited_by_m0);
}

void VectorRun::add(FusedLoad& load, uint64_t pc) {
  const Transfer& transfer = load.transfer();
  const ScalarSet reads = scalars_read_by(transfer, pc);
  // A flat load can read private memory, and so make it grow and move.
  const bool meets_private = transfer.space == Space::global && pending_.private_frame;
  if (is_long(pc) || !pending_.stores.empty() || meets_private || (reads & masks_held_back()).any())
    finish(pc);
  pending_.read_by_loads |= reads;
  set_lds_limit_for(transfer);

  const Chunk low = vgpr(transfer.addressing.vgpr);
  const std::optional<Chunk> high =
      load.has_wide_address() ? std::optional(vgpr(transfer.addressing.vgpr + 1)) : std::nullopt;
  const std::array<Chunk, 4> values = load.lower(pending_.program, low, high.value_or(low));
  const bool goes_by_rows =
      add_to_rows({transfer, load.memory(), pc, low, high, {values.begin(), values.begin() + load.dwords()}});
  for (unsigned k = 0; k < load.dwords(); ++k) {
    pending_.results.vgprs[transfer.destination + k] = values[k];
    pending_.program.count_towards_length(values[k], goes_by_rows);
    // Whether one dword of a load is in range can depend on the others.
    if (transfer.space == Space::global || load.dwords() > 1) pending_.results.loads.push_back(values[k]);
  }
  pending_.may_fault |= transfer.space == Space::global;
}

bool VectorRun::add_store(const Transfer& transfer, const isa::Instruction& instruction, uint64_t pc,
                          const asmjit::Label& declined) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  if (memory.action != isa::Action::store || transfer.space == Space::scratch) return false;
  const ScalarSet reads = scalars_read_by(transfer, pc);
  if (pending_.stores.size() == kMostStores || (reads & masks_held_back()).any()) finish(pc);
  const std::optional<Chunk> high =
      transfer.addressing.vgpr_count == 2 ? std::optional(vgpr(transfer.addressing.vgpr + 1)) : std::nullopt;
  if (!add_to_rows({transfer, memory, pc, vgpr(transfer.addressing.vgpr), high})) return false;
  set_lds_limit_for(transfer);
  Store& store = pending_.stores.emplace_back(Store{&transfer, pc, declined});
  for (const isa::Operand& data : instruction.data) {
    for (unsigned k = 0; data && k < data.dwords; ++k) store.data.push_back(data.index + k);
  }
  return true;
}

void VectorRun::make_way_for_private(const Transfer& transfer, uint64_t pc) {
  const ScalarSet reads = liveness_.effects_at(pc).scalar_reads;
  const bool is_elsewhere =
      pending_.private_frame && *pending_.private_frame != frame_operands_of(transfer.addressing);
  if (is_long(pc) || !pending_.stores.empty() || is_elsewhere || pending_.may_fault ||
      (reads & masks_held_back()).any()) {
    finish(pc);
  }
}

void VectorRun::add_private(const Transfer& transfer, bool stores, uint64_t pc,
                            const asmjit::Label& declined) {
  const uint32_t first_row = transfer.offset / sizeof(uint32_t);
  if (first_row + transfer.repeats > pending_.private_rows) {
    pending_.private_rows = first_row + transfer.repeats;
    emit_opening_of_scratch(a_, transfer.addressing, pending_.private_rows, declined);
    scalars_.forget();
  }
  pending_.private_frame = frame_operands_of(transfer.addressing);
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
  if (context_.recent_buffers + kSpareRecentBuffers >= Frame::kRecentBuffers) return false;
  return pending_.rows.add(pending_.program, access, [this](const ScalarSource& source, unsigned dword) {
    return scalar_dword(source, dword);
  });
}

void VectorRun::set_lds_limit_for(const Transfer& transfer) {
  if (transfer.addressing.limited_by_m0 && !std::exchange(pending_.has_lds_limit, true)) emit_lds_limit(a_);
}

}  // namespace gcn::emu::jit
