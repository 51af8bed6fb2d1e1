#include "emu/debug/session/stale_locations.hpp"

#include <algorithm>

#include "isa/codec/register_use.hpp"

namespace gcn::debug {
namespace {

bool is_written_in(const Debuggee& debuggee, const Location& place, isa::AddressRange code) {
  const emu::Module& module = debuggee.launch().module();
  const isa::RegisterRange wanted{
      place.space == Space::vgpr ? isa::RegisterFile::vector : isa::RegisterFile::scalar,
      static_cast<uint16_t>(place.address / sizeof(uint32_t))};
  for (uint64_t at = code.begin; at < code.end;) {
    const std::optional<isa::Instruction> instruction = module.instruction_at(module.to_guest(at));
    if (!instruction || emu::may_call_or_return(instruction->op)) return true;
    for (const isa::RegisterRange& written :
         isa::register_use(debuggee.dispatch().target, *instruction).writes) {
      if (written.overlaps(wanted)) return true;
    }
    at += instruction->size;
  }
  return false;
}

bool starts_from_same_register(const VariableLocation& a, const VariableLocation& b) {
  return !a.operations.empty() && a.operations[0].code == b.operations[0].code &&
         a.operations[0].first == b.operations[0].first;
}

}  // namespace

bool is_stale(const Debuggee& debuggee, const Variable& variable, const Location& place, uint64_t pc) {
  const auto present = std::ranges::find_if(
      variable.locations, [&](const VariableLocation& one) { return one.code.contains(pc); });
  if (present == variable.locations.end() || (place.space != Space::vgpr && place.space != Space::sgpr))
    return false;

  // Its range ended when the register was overwritten, and resumes though nothing has written it since.
  if (present != variable.locations.begin()) {
    const VariableLocation& earlier = present[-1];
    const isa::AddressRange gap{earlier.code.end, present->code.begin};
    if (gap.begin < gap.end && starts_from_same_register(earlier, *present) &&
        is_written_in(debuggee, place, {debuggee.start_of_instruction(gap.begin - 1), gap.begin}) &&
        !is_written_in(debuggee, place, gap)) {
      return true;
    }
  }
  // A kernel starts with nothing in its VGPRs but the work-item's id.
  const uint64_t entry = debuggee.launch().kernel().entry;
  return place.space == Space::vgpr && debuggee.symbols().code_around(entry).contains(pc) &&
         place.address / sizeof(uint32_t) >= debuggee.dispatch().registers.item_id_dimensions &&
         !is_written_in(debuggee, place, {entry, pc});
}

}  // namespace gcn::debug
