#include "emu/exec/guarded_code.hpp"

#include <algorithm>

namespace gcn::emu {
namespace {

/// It touches no register, and has no compiled form.
const isa::Instruction kGate{.op = isa::Op::s_setprio, .encoding = isa::Encoding::sopp, .size = 4};
/// The compiler takes nothing for granted behind this.
const isa::Instruction kJump{.op = isa::Op::s_setpc_b64, .encoding = isa::Encoding::sop1, .size = 4};

bool is_inspected(const Predecoded* entry) {
  return entry->role == BlockRole::test || entry->role == BlockRole::access;
}

}  // namespace

const isa::Instruction* GuardedCode::instruction_at(uint64_t shown) {
  const uint64_t pc = ShownAddress::pc_of(shown);
  if (ShownAddress::edition_of(shown) >= ShownAddress::kEditions) return nullptr;
  if (!ShownAddress::is_gate(shown)) {
    const ShownInstruction& found = instructions_.at(pc);
    return found.is_last && ShownAddress::is_for_rest(shown) ? &past_idle_gates(shown, found)
                                                             : &found.instruction;
  }
  const auto found = by_pc_.find(pc);
  if (found != by_pc_.end() && found->second.is_met) return found->second.size != 0 ? &kGate : nullptr;
  if (ShownAddress::edition_of(shown) >= edition_) missed_.insert(pc);
  return nullptr;
}

const isa::Instruction& GuardedCode::past_idle_gates(uint64_t shown, const ShownInstruction& last) {
  const auto [found, is_new] = shortcuts_.try_emplace(shown, last.instruction);
  isa::Instruction& instruction = found->second;
  const auto is_idle = [this](uint64_t gate) {
    const auto block = by_pc_.find(ShownAddress::pc_of(gate));
    return block != by_pc_.end() && block->second.ignores_waves_at_rest;
  };
  if (!is_new) return instruction;
  if (last.is_branch && is_idle(isa::branch_target(instruction, shown))) ++instruction.immediate;
  if (is_idle(shown + instruction.size)) instruction.size += kGate.size;
  return instruction;
}

jit::EntryPoint& GuardedCode::entry_point(uint64_t shown) {
  jit::EntryPoint& point = points_[shown];
  point.pc = shown;
  return point;
}

void GuardedCode::forget_launch() {
  for (GuardedBlock* block : by_site_) {
    if (block == nullptr) continue;
    block->guard.reset();
    block->entries.clear();
    block->laps = 0;
    block->loop.reset();
  }
  by_site_.clear();
}

GuardedBlock& GuardedCode::meet(const Predecoded& first) {
  GuardedBlock& block = by_pc_[first.pc];
  block.pc = first.pc;
  block.entries = instructions_.contains(first.pc) ? rest_of_block(first) : run_from(first);
  if (first.site.number >= by_site_.size()) by_site_.resize(first.site.number + 1);
  by_site_[first.site.number] = &block;
  if (!block.entries.empty()) {
    std::vector<const Site*> sites;
    for (const Predecoded* entry : block.entries) sites.push_back(&entry->site);
    block.guard = first.before.front()->guard_for(sites);
    if (!block.is_met) show(block);
  }
  block.is_met = true;
  return block;
}

void GuardedCode::show(GuardedBlock& block) {
  const Predecoded& last = *block.entries.back();
  for (const Predecoded* entry : block.entries) {
    if (!instructions_.contains(entry->pc)) show(*entry, entry == &last);
  }
  block.size = static_cast<uint32_t>(block.entries.size());
  const auto watched = std::ranges::find_if(block.entries, is_inspected) - block.entries.begin() + 1;
  block.watched_if_refused = std::min(block.size, static_cast<uint32_t>(watched));
  block.ignores_waves_at_rest = block.guard->ignores_waves_at_rest;
  if (const uint64_t target = isa::branch_target(last.site.instruction, last.pc);
      last.role == BlockRole::branch && target <= last.pc)
    by_pc_[target].is_branched_back_to = true;

  if (missed_.contains(block.pc) && edition_ + 2 < ShownAddress::kEditions) {
    edition_ += 2;
    missed_.clear();
  }
  for (const uint64_t is_at_rest : {0, 1}) {
    block.gates[is_at_rest] = &entry_point(ShownAddress::of_gate(block.pc, edition_ + is_at_rest));
    block.gates[is_at_rest]->heat = block.entries.front()->heat;
  }
}

std::vector<const Predecoded*> GuardedCode::rest_of_block(const Predecoded& first) {
  std::vector entries{&first};
  while (!ends_block(entries.back()->pc)) entries.push_back(&predecoder_.at(entries.back()->next_pc));
  return entries;
}

std::vector<const Predecoded*> GuardedCode::run_from(const Predecoded& first) {
  using enum BlockRole;
  const Predecoded* entry = &first;
  std::vector<const Predecoded*> entries;
  std::vector<const Site*> sites;
  size_t unshared = 0;
  bool has_ended = false;
  const auto take = [&](BlockRole role) {
    if (has_ended || entry->role != role ||
        (!sites.empty() && !entry->before.front()->lets_join(sites, entry->site)))
      return false;
    entries.push_back(entry);
    sites.push_back(&entry->site);
    const auto shared = instructions_.find(entry->pc);
    if (shared == instructions_.end()) ++unshared;
    has_ended = shared != instructions_.end() ? shared->second.is_last : role >= branch;
    // What lies behind the last may be no code.
    if (!has_ended) entry = &predecoder_.at(entry->next_pc);
    return true;
  };
  // Only few instructions may come before the first access, since a refusal costs them their speed too.
  constexpr size_t kMostBeforeAccess = 8;
  const auto take_access = [&] {
    return entry->role == access &&
           (entries.size() <= kMostBeforeAccess || std::ranges::any_of(entries, is_inspected)) &&
           take(access);
  };
  while (take(test)) {
  }
  while (take_access() || take(scalar) || take(vector)) {
  }
  while (take(sets_exec) || take(scalar)) {
  }
  if (!take(stop) && !take(branch)) take(jump);
  if (!has_ended) entries.resize(unshared);
  return entries;
}

void GuardedCode::show(const Predecoded& entry, bool is_last) {
  isa::Instruction shown = entry.site.instruction;
  const int32_t distance = 2 * static_cast<int16_t>(shown.immediate);
  const bool is_near_branch = entry.role == BlockRole::branch && distance == static_cast<int16_t>(distance);
  const bool may_leave = entry.role == BlockRole::branch || entry.role == BlockRole::jump;
  const bool reads_pc = shown.op == isa::Op::s_getpc_b64;
  if (is_near_branch) {
    shown.immediate = static_cast<uint16_t>(distance);
  } else if (may_leave) {
    shown = kJump;
  } else if (entry.role == BlockRole::test) {
    // As its operands, the compiler keeps them alive.
    std::ranges::copy(entry.before.front()->operands_of_test(entry.site), shown.data.begin());
  } else if (reads_pc) {
    shown = kGate;
    shown.dst = entry.site.instruction.dst;
  }
  shown.size = static_cast<uint8_t>(2 * entry.site.instruction.size - (is_last ? kGate.size : 0));
  instructions_.emplace(entry.pc, ShownInstruction{is_last, is_near_branch, may_leave || reads_pc, shown});
}

}  // namespace gcn::emu
