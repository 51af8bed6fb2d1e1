#include "emu/check/paths/load_uses.hpp"

namespace gcn::check {
namespace {

/// Past these, a value counts as used.
constexpr unsigned kMostInstructionsFollowed = 400;
constexpr unsigned kMostComputations = 6;

/// One path from the load.
struct UsePath {
  const emu::FlowNode* node;
  /// The registers that hold the value, or something computed from it, in some lane.
  RegisterSet holders;
  /// Those of them that are overwritten in the lanes of the present EXEC.
  RegisterSet hidden;
  bool has_exec_of_load = true;
  /// It has no branch, and nothing that synchronises.
  bool is_straight = true;
};

class UseSearch {
 public:
  UseSearch(KernelCode& code, const emu::FlowNode& load, bool is_snippet)
      : code_(code), load_(load), is_snippet_(is_snippet) {}

  std::optional<std::vector<Select>> run(const RegisterSet& loaded) {
    std::vector<UsePath> paths{{load_.next, loaded, {}}};
    for (unsigned followed = 0; !paths.empty(); ++followed) {
      UsePath path = paths.back();
      paths.pop_back();
      if (path.node == nullptr || path.node->instruction.op == isa::Op::s_endpgm) {
        if (is_snippet_ && selects_.empty()) return std::nullopt;
        continue;
      }
      if (was_seen(path)) continue;
      if (followed > kMostInstructionsFollowed || !pass(path)) return std::nullopt;
      if (path.holders.empty()) continue;
      const emu::FlowNode& node = *path.node;
      if (node.escapes || emu::is_call(node.instruction.op)) return std::nullopt;
      path.is_straight &= node.target == nullptr;
      const auto go_on_at = [&](const emu::FlowNode* next) {
        path.node = next;
        paths.push_back(path);
      };
      if (node.target != nullptr) go_on_at(node.target);
      if (node.next != nullptr || node.target == nullptr) go_on_at(node.next);
    }
    return selects_;
  }

 private:
  bool was_seen(const UsePath& path) {
    if (path.is_straight) return false;
    const bool is_known = std::ranges::any_of(seen_, [&](const UsePath& other) {
      return other.node == path.node && other.holders == path.holders && other.hidden == path.hidden &&
             other.has_exec_of_load == path.has_exec_of_load;
    });
    if (!is_known) seen_.push_back(path);
    return is_known;
  }

  /// False if the instruction uses the value.
  bool pass(UsePath& path) {
    const SiteFacts& facts = code_.at(*path.node).facts;
    const isa::Instruction& instruction = facts.instruction;
    // These use registers that they do not list.
    if (moves_relative(instruction.op) || facts.operation.writes.m0 ||
        instruction.encoding == isa::Encoding::mimg)
      return false;
    RegisterSet visible = path.holders;
    if (facts.lanewise) visible -= path.hidden;
    const bool sets_exec = facts.changes_exec();
    if (!facts.reads.intersects(visible) || take_select(path, instruction, visible)) {
      if (!may_keep_part_of_result(facts, code_.target()) && facts.operation.memory.half == isa::Half::none)
        overwrite(path, facts.writes);
    } else if (facts.lanewise && !facts.is_memory() && !sets_exec && ++computations_ <= kMostComputations) {
      path.holders |= facts.writes;
      path.hidden -= facts.writes;
    } else {
      return false;
    }
    if (sets_exec) {
      path.has_exec_of_load = false;
      path.hidden = {};
    }
    path.is_straight &= !sets_exec && instruction.op != isa::Op::s_barrier &&
                        facts.operation.memory.action != isa::Action::atomic;
    return true;
  }

  static void overwrite(UsePath& path, const RegisterSet& written) {
    written.for_each([&](Register id) {
      if (!path.holders.has(id)) return;
      if (is_vgpr(id) && !path.has_exec_of_load) {
        path.hidden.add(id);
      } else {
        path.holders -= RegisterSet().add(id);
      }
    });
  }

  bool take_select(const UsePath& path, const isa::Instruction& instruction, const RegisterSet& visible) {
    const auto holds = [&](unsigned source) {
      return visible.intersects(RegisterSet().add(instruction.src[source]));
    };
    const bool is_select =
        instruction.op == isa::Op::v_cndmask_b32 && instruction.encoding != isa::Encoding::dpp;
    const bool is_scalar_load = isa::operation(load_.instruction.op).unit == isa::Unit::scalar_memory;
    if (!is_select || !path.is_straight || is_scalar_load || holds(2) || (holds(0) && holds(1))) return false;
    selects_.push_back({static_cast<uint32_t>(path.node->pc - load_.pc), holds(1)});
    return true;
  }

  KernelCode& code_;
  const emu::FlowNode& load_;
  bool is_snippet_;
  unsigned computations_ = 0;
  std::vector<Select> selects_;
  std::vector<UsePath> seen_;
};

}  // namespace

std::optional<std::vector<Select>> find_only_selects(KernelCode& code, const emu::FlowNode& load,
                                                     const isa::RegisterRange& registers, bool is_snippet) {
  return UseSearch(code, load, is_snippet).run(RegisterSet().add(registers));
}

}  // namespace gcn::check
