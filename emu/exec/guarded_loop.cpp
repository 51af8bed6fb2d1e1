#include "emu/exec/guarded_loop.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "emu/exec/guarded_code.hpp"

namespace gcn::emu {
namespace {

using BlocksByPc = std::unordered_map<uint64_t, GuardedBlock>;

bool only_computes(const GuardedBlock& block) {
  return block.guard && std::ranges::none_of(block.entries, [](const Predecoded* entry) {
           return entry->role == BlockRole::test || entry->role == BlockRole::access ||
                  entry->role == BlockRole::jump || entry->role == BlockRole::stop;
         });
}

std::vector<uint64_t> successors_of(const GuardedBlock& block) {
  const Predecoded& last = *block.entries.back();
  std::vector<uint64_t> successors;
  if (last.site.instruction.op != isa::Op::s_branch) successors.push_back(last.next_pc);
  if (last.role == BlockRole::branch)
    successors.push_back(isa::branch_target(last.site.instruction, last.pc));
  return successors;
}

/// The addresses of the blocks that lie on a way from `head` back to it.
std::set<uint64_t> cycles_through(uint64_t head, const BlocksByPc& blocks) {
  std::set<uint64_t> reached{head};
  std::multimap<uint64_t, uint64_t> predecessors;
  for (std::vector open{head}; !open.empty();) {
    const auto block = blocks.find(open.back());
    open.pop_back();
    if (block == blocks.end() || !only_computes(block->second)) continue;
    for (const uint64_t next : successors_of(block->second)) {
      predecessors.emplace(next, block->first);
      if (reached.insert(next).second) open.push_back(next);
    }
  }
  std::set<uint64_t> members;
  for (std::vector open{head}; !open.empty();) {
    const auto [first, end] = predecessors.equal_range(open.back());
    open.pop_back();
    for (auto edge = first; edge != end; ++edge) {
      if (members.insert(edge->second).second) open.push_back(edge->second);
    }
  }
  return members;
}

}  // namespace

std::unique_ptr<GuardedLoop> GuardedLoop::find(const GuardedBlock& head, const BlocksByPc& blocks,
                                               const StepSettings& settings, Surroundings& surroundings) {
  auto loop = std::make_unique<GuardedLoop>();
  std::vector<const Site*> sites;
  for (const uint64_t pc : cycles_through(head.pc, blocks)) {
    for (const Predecoded* entry : blocks.at(pc).entries) {
      if (loop->instructions_.emplace(entry->pc, &entry->site.instruction).second)
        sites.push_back(&entry->site);
    }
  }
  if (!sites.empty()) loop->guard_ = head.entries.front()->before.front()->guard_for_loop(sites);
  if (loop->guard_) loop->jit_ = jit::make_jit(settings, *loop, surroundings, 0);
  loop->head_ = &loop->entry_point(head.pc);
  return loop->jit_ ? std::move(loop) : nullptr;
}

void GuardedLoop::run(Wave& wave) {
  if (head_->code == nullptr && !jit_->compile(*head_, wave)) return;
  jit_->run(*head_, wave);
  jit_->restore_float_mode();
}

const isa::Instruction* GuardedLoop::instruction_at(uint64_t pc) {
  const auto found = instructions_.find(pc);
  return found != instructions_.end() ? found->second : nullptr;
}

jit::EntryPoint& GuardedLoop::entry_point(uint64_t pc) {
  jit::EntryPoint& point = points_[pc];
  point.pc = pc;
  return point;
}

}  // namespace gcn::emu
