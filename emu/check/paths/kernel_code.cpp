#include "emu/check/paths/kernel_code.hpp"

namespace gcn::check {
namespace {

emu::FlowGraph::Decoder decoder_of(const emu::Module& module) {
  return [&module](uint64_t pc) {
    const emu::Program& program = module.program();
    const bool is_code =
        std::ranges::any_of(program.object().executable_ranges(),
                            [pc](const isa::AddressRange& range) { return range.contains(pc); });
    const bool is_past_snippet = program.is_snippet() && pc == program.snippet_end();
    return is_code && !is_past_snippet && pc % sizeof(uint32_t) == 0
               ? module.instruction_at(module.to_guest(pc))
               : std::nullopt;
  };
}

}  // namespace

KernelCode::KernelCode(const emu::Module& module, uint64_t entry)
    : target_(module.device().target()), graph_(target_, decoder_of(module), entry) {}

}  // namespace gcn::check
