#include "emu/check/paths/kernel_paths.hpp"

#include "emu/check/paths/path_hazards.hpp"
#include "emu/check/paths/polling.hpp"
#include "emu/exec/predecoder.hpp"
#include "emu/semantics/memory/operands.hpp"

namespace gcn::check {
namespace {

/// Data goes into arithmetic. To compare one dword of LDS in all lanes is how hand-written kernels poll.
bool compares_lds_direct(const isa::Instruction& instruction) {
  return instruction.src[0].is(isa::Special::lds_direct) &&
         isa::operation(instruction.op).compare.condition != isa::Condition::none;
}

bool is_returning_atomic(const isa::Instruction& instruction) {
  const isa::Op op = instruction.op;
  return instruction.dst &&
         (isa::operation(op).memory.action == isa::Action::atomic || op == isa::Op::ds_append ||
          op == isa::Op::ds_consume || op == isa::Op::ds_ordered_count);
}

bool leads_straight_to_end(const emu::FlowNode& access) {
  constexpr int kMostInstructions = 16;
  const emu::FlowNode* node = access.next;
  for (int count = 0; count < kMostInstructions && node != nullptr; ++count, node = node->next) {
    if (node->instruction.op == isa::Op::s_endpgm) return true;
    const isa::Unit unit = isa::operation(node->instruction.op).unit;
    if (node->target != nullptr || node->escapes ||
        (unit != isa::Unit::scalar_alu && unit != isa::Unit::control))
      break;
  }
  return false;
}

}  // namespace

KernelPaths::KernelPaths(const emu::Launch& launch, const SourceFacts& source)
    : entry_(launch.module().to_object(launch.dispatch().entry)),
      code_(launch.module(), entry_),
      is_snippet_(launch.program().is_snippet()),
      has_marks_(source.has_marks()),
      flag_readers_(
          find_polling_accesses(code_, [&source](uint64_t pc) { return source.access_at(pc).is_volatile; })),
      reads_lds_flags_(code_.graph().has_computed_jumps()) {
  // Code that the graph lacks may do anything.
  has_barrier_ = may_acquire_ = code_.graph().has_indirect_calls() || code_.graph().has_computed_jumps();
  if (has_marks_)
    std::erase_if(flag_readers_, [&source](uint64_t pc) {
      return !source.access_at(pc).is_volatile && !source.access_at(pc).is_atomic;
    });
  const emu::StepSettings settings = emu::step_settings_of(launch.dispatch());
  for (const auto& [pc, node] : code_.graph().nodes()) {
    const isa::Instruction& instruction = node.instruction;
    const isa::Operation& operation = isa::operation(instruction.op);
    const bool loads = operation.memory.action == isa::Action::load;
    // Without the source, a load that bypasses the cache may have been an atomic one, and its store a plain
    // one.
    const bool is_coherent = loads && emu::shape_of(instruction, settings).coherent;
    if ((is_coherent && !has_marks_) || compares_lds_direct(instruction)) flag_readers_.insert(pc);
    const bool reads_flag = flag_readers_.contains(pc);
    const bool is_lds =
        (operation.unit == isa::Unit::lds && !instruction.gds) || operation.unit == isa::Unit::vector_alu;
    reads_lds_flags_ |= reads_flag && (is_lds || instruction.encoding == isa::Encoding::flat);
    reads_global_flags_ |= reads_flag && !is_lds;
    has_barrier_ |= instruction.op == isa::Op::s_barrier;
    may_acquire_ = may_acquire_ || reads_flag || is_coherent || is_returning_atomic(instruction) ||
                   operation.traits.gds_only ||
                   ((loads || emu::is_call(instruction.op)) && source.access_at(pc).is_atomic);
  }
}

const AccessPaths& KernelPaths::of_access(uint64_t pc, const isa::Instruction& instruction) {
  const auto [found, is_new] = accesses_.try_emplace(pc);
  AccessPaths& paths = found->second;
  if (!is_new) return paths;
  const emu::FlowNode* node = code_.graph().find(pc);
  paths.reads_flag = flag_readers_.contains(pc) || compares_lds_direct(instruction);
  if (node == nullptr) return paths;

  const isa::Memory& memory = isa::operation(instruction.op).memory;
  paths.is_last = !memory.two_address && leads_straight_to_end(*node);
  paths.may_cross_barrier = (memory.action == isa::Action::store || memory.action == isa::Action::atomic) &&
                            may_cross_barrier(*node);
  if (memory.action != isa::Action::load || !node->instruction.dst || paths.reads_flag || has_marks_)
    return paths;
  isa::RegisterRange loaded = range_of(node->instruction.dst);
  if (memory.two_address) loaded.count /= 2;
  paths.only_selects[0] = find_only_selects(code_, *node, loaded, is_snippet_);
  loaded.first += loaded.count;
  if (memory.two_address) paths.only_selects[1] = find_only_selects(code_, *node, loaded, is_snippet_);
  return paths;
}

LdsUses KernelPaths::lds_uses_behind(uint64_t pc, const emu::ProgramFacts& facts) {
  const auto [found, is_new] = barriers_.try_emplace(pc, LdsUses::unknown());
  const emu::FlowNode* node = is_new ? code_.graph().find(pc) : nullptr;
  if (node != nullptr) found->second = check::lds_uses_behind(*node, facts);
  return found->second;
}

bool KernelPaths::is_free_of_hazards(const emu::StepSettings& settings) {
  if (!is_free_of_hazards_) {
    is_free_of_hazards_ = !code_.graph().has_indirect_calls() && !code_.graph().has_computed_jumps() &&
                          !has_hazards(code_, entry_, settings);
  }
  return *is_free_of_hazards_;
}

Foresight KernelPaths::foresight_for(const emu::Dispatch& dispatch) {
  // A small launch would not earn back the look at a large kernel.
  constexpr uint64_t kInstructionsAlwaysSeen = 1024, kInstructionsPerGroup = 64;
  const uint64_t size = code_.graph().nodes().size();
  if (!foresight_ &&
      (size <= kInstructionsAlwaysSeen || size / kInstructionsPerGroup <= dispatch.total_groups()))
    foresight_ =
        Foresight::of(code_, entry_, dispatch, std::bind_front(&KernelPaths::is_free_of_hazards, this));
  return foresight_.value_or(Foresight());
}

bool KernelPaths::may_cross_barrier(const emu::FlowNode& store) {
  bool crosses = false;
  const auto follow = [&](Queue queue) {
    code_.follow_while_pending(store, queue,
                               [&crosses](const emu::FlowNode& node, const PendingAccess& /*progress*/) {
                                 crosses |= node.instruction.op == isa::Op::s_barrier ||
                                            (node.escapes && !emu::is_call(node.instruction.op));
                                 return !crosses;
                               });
  };
  const Queue queue = code_.at(store).waits.queue;
  if (!has_barrier_ || queue == Queue::none) return false;
  if (queue != Queue::vector_memory || compilers_wait_before_barrier(code_.target())) follow(queue);
  if (store.instruction.encoding == isa::Encoding::flat) follow(Queue::unordered);
  return crosses;
}

std::shared_ptr<KernelPaths> paths_of(const emu::Launch& launch, const SourceFacts& source) {
  struct Known {
    std::weak_ptr<const emu::Program> program;
    /// Two kernels may have the same code.
    uint64_t descriptor;
    std::shared_ptr<KernelPaths> paths;
  };
  constexpr size_t kMostKernels = 32;
  thread_local std::vector<Known> known;
  std::erase_if(known, [](const Known& kernel) { return kernel.program.expired(); });
  for (const Known& kernel : known) {
    if (kernel.descriptor == launch.kernel().descriptor_address &&
        kernel.program.lock().get() == &launch.program())
      return kernel.paths;
  }
  if (known.size() == kMostKernels) known.erase(known.begin());
  known.push_back({launch.module().shared_program(), launch.kernel().descriptor_address,
                   std::make_shared<KernelPaths>(launch, source)});
  return known.back().paths;
}

}  // namespace gcn::check
