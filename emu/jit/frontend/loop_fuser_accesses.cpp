// The part of LoopFuser that takes in loads and stores.
#include <utility>

#include "emu/jit/frontend/loop_fuser.hpp"
#include "emu/jit/x86/load_emitter.hpp"

namespace gcn::emu::jit {
namespace {

constexpr size_t kMostStores = 8;
/// Different Strides are numbered in 16 bits. This leaves room for those of one more run.
constexpr size_t kMostStrides = 60'000;
/// Addresses take their RecentBuffer only when the loop is emitted. No block can take more before that.
constexpr size_t kSpareRecentBuffers = size_t{2} * kLongestBlock;

}  // namespace

ScalarSet LoopFuser::scalars_read_by(const AccessPlan& plan, uint64_t pc) const {
  return liveness_.effects_at(pc).scalar_reads | ScalarSet().set(isa::kM0, plan.addressing.limited_by_m0);
}

void LoopFuser::add(FusedLoad& load, uint64_t pc) {
  const AccessPlan& plan = load.plan();
  const ScalarSet reads = scalars_read_by(plan, pc);
  // A flat load can read private memory, and so make it grow and move.
  const bool meets_private = plan.space == Space::global && pending_.private_frame;
  if (is_long(pc) || !pending_.stores.empty() || meets_private || (reads & masks_held_back()).any())
    finish(pc);
  pending_.read_by_loads |= reads;
  set_lds_limit_for(plan);

  const Value low = vgpr(plan.addressing.vgpr);
  const std::optional<Value> high =
      load.has_wide_address() ? std::optional(vgpr(plan.addressing.vgpr + 1)) : std::nullopt;
  const std::array<Value, 4> values = load.lower(pending_.program, low, high.value_or(low));
  const bool is_strided = add_to_strided_version(
      {plan, load.memory(), pc, low, high, {values.begin(), values.begin() + load.dwords()}});
  for (unsigned k = 0; k < load.dwords(); ++k) {
    pending_.results.vgprs[plan.destination + k] = values[k];
    pending_.program.count_towards_length(values[k], is_strided);
    // Whether one dword of a load is in range can depend on the others.
    if (plan.space == Space::global || load.dwords() > 1) pending_.results.loads.push_back(values[k]);
  }
  pending_.may_fault |= plan.space == Space::global;
}

bool LoopFuser::add_store(const AccessPlan& plan, const isa::Instruction& instruction, uint64_t pc,
                          const asmjit::Label& bail_out) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  if (memory.action != isa::Action::store || plan.space == Space::scratch) return false;
  const ScalarSet reads = scalars_read_by(plan, pc);
  if (pending_.stores.size() == kMostStores || (reads & masks_held_back()).any()) finish(pc);
  const std::optional<Value> high =
      plan.addressing.vgpr_count == 2 ? std::optional(vgpr(plan.addressing.vgpr + 1)) : std::nullopt;
  if (!add_to_strided_version({plan, memory, pc, vgpr(plan.addressing.vgpr), high})) return false;
  set_lds_limit_for(plan);
  Store& store = pending_.stores.emplace_back(Store{&plan, pc, bail_out});
  for (const isa::Operand& data : instruction.data) {
    for (unsigned k = 0; data && k < data.dwords; ++k) store.data.push_back(data.index + k);
  }
  return true;
}

void LoopFuser::make_way_for_private(const AccessPlan& plan, uint64_t pc) {
  const ScalarSet reads = liveness_.effects_at(pc).scalar_reads;
  const bool is_elsewhere =
      pending_.private_frame && *pending_.private_frame != frame_operands_of(plan.addressing);
  if (is_long(pc) || !pending_.stores.empty() || is_elsewhere || pending_.may_fault ||
      (reads & masks_held_back()).any()) {
    finish(pc);
  }
}

void LoopFuser::add_private(const AccessPlan& plan, bool stores, uint64_t pc, const asmjit::Label& bail_out) {
  const uint32_t first_dword = plan.offset / sizeof(uint32_t);
  if (first_dword + plan.repeats > pending_.private_dwords) {
    pending_.private_dwords = first_dword + plan.repeats;
    emit_open_private_frame(a_, plan.addressing, pending_.private_dwords, bail_out);
    scalars_.forget();
  }
  pending_.private_frame = frame_operands_of(plan.addressing);
  pending_.read_by_loads |= liveness_.effects_at(pc).scalar_reads;
  for (unsigned k = 0; k < plan.repeats; ++k) {
    const unsigned dword = kFirstPrivateDword + first_dword + k;
    const Value value = vgpr(stores ? plan.data + k : dword);
    pending_.results.vgprs[stores ? dword : plan.destination + k] = value;
  }
}

bool LoopFuser::add_to_strided_version(const StridedVersion::Access& access) {
  const auto failures = context_.feedback.guard_failures.find(access.pc);
  if (failures != context_.feedback.guard_failures.end() && failures->second >= Feedback::kMostGuardFailures)
    return false;
  if (context_.strided.strides.size() >= kMostStrides) return false;
  if (context_.recent_buffers + kSpareRecentBuffers >= Workspace::kRecentBuffers) return false;
  return pending_.strided.add(pending_.program, access, [this](const ScalarSource& source, unsigned dword) {
    return scalar_dword(source, dword);
  });
}

void LoopFuser::set_lds_limit_for(const AccessPlan& plan) {
  if (plan.addressing.limited_by_m0 && !std::exchange(pending_.has_lds_limit, true)) emit_lds_limit(a_);
}

}  // namespace gcn::emu::jit
