#include "emu/runtime/services/host_use.hpp"

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "emu/analysis/call_stack.hpp"
#include "emu/analysis/flow_graph.hpp"
#include "emu/runtime/hsa_abi.hpp"
#include "emu/runtime/module.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::emu {
namespace {

/// What a kernel or a function can do between its entry and its end.
struct Passage {
  bool ends = false;
  bool sends_and_ends = false;
};

class PassageFinder {
 public:
  Passage through(const FlowNode* entry, unsigned depth = 0) {
    constexpr unsigned kDeepestCall = 100;
    if (entry == nullptr || depth > kDeepestCall) return kUnknown;
    if (const auto [known, is_new] = passages_.try_emplace(entry, kUnknown); !is_new) return known->second;
    Passage passage;
    std::set<std::pair<const FlowNode*, bool>> seen;
    for (std::vector pending{std::pair(entry, false)}; !pending.empty();) {
      auto [node, has_sent] = pending.back();
      pending.pop_back();
      if (node == nullptr || !seen.emplace(node, has_sent).second) continue;
      const isa::Op op = node->instruction.op;
      if (is_call(op)) {
        const Passage callee = through(node->target, depth + 1);
        if (callee.ends) pending.emplace_back(node->next, has_sent || callee.sends_and_ends);
      } else if (node->escapes || op == isa::Op::s_endpgm) {
        passage.ends = true;
        passage.sends_and_ends |= has_sent;
      } else if (op != isa::Op::s_trap) {
        for (const FlowNode* next : node->successors())
          pending.emplace_back(next, has_sent || op == isa::Op::s_sendmsg);
      }
    }
    return passages_[entry] = passage;
  }

 private:
  /// Of a function that is called through a pointer, or calls itself.
  static constexpr Passage kUnknown{true, true};

  std::map<const FlowNode*, Passage> passages_;
};

/// Code that is not optimised asks for every hidden argument, whether it has a use for it or not.
bool has_interrupt(const Module& module) {
  constexpr uint32_t kInterrupt = 0xbf900001;  // s_sendmsg sendmsg(MSG_INTERRUPT), on every chip.
  const isa::ElfFile& elf = module.program().object().elf();
  for (const isa::ElfSection& section : elf.sections) {
    const std::span<const uint8_t> code =
        section.is_executable() ? elf.content(section) : std::span<const uint8_t>();
    for (size_t at = 0; at + sizeof kInterrupt <= code.size(); at += sizeof kInterrupt) {
      if (load_bytes<uint32_t>(&code[at]) == kInterrupt) return true;
    }
  }
  return false;
}

}  // namespace

HostUse find_host_use(const Module& module, const isa::Kernel& kernel) {
  if (!asks_for_hidden(kernel, kHiddenHostcallBuffer) || !has_interrupt(module)) return HostUse::never;
  const isa::Target& target = module.device().target();
  const uint64_t start = module.to_guest(first_instruction_of(kernel, target));
  const FlowGraph graph(target, [&](uint64_t pc) { return module.instruction_at(pc); }, start);
  const Passage passage = PassageFinder().through(graph.find(start));
  return passage.sends_and_ends ? HostUse::freely : HostUse::before_trap;
}

}  // namespace gcn::emu
