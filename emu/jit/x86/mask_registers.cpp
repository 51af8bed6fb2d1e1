#include "emu/jit/x86/mask_registers.hpp"

#include <algorithm>

#include "emu/jit/x86/vector_instructions.hpp"

namespace gcn::emu::jit {
namespace {

/// k0 masks nothing, and k1 is kTested.
constexpr size_t kFirstMaskRegister = 2;
constexpr size_t kMaskRegisters = 8;

/// The one input that the action can take from a mask register.
std::optional<size_t> masking_input(const VectorProgram& program, const BodyAction& action) {
  if (action.verb == BodyAction::Verb::compute) return masking_operand(program, action.inputs[0]);
  if (action.verb == BodyAction::Verb::collect) return 0;
  return action.verb == BodyAction::Verb::write ? std::optional(1) : std::nullopt;
}

}  // namespace

void assign_mask_registers(VectorProgram& program, std::span<const BodyAction> actions) {
  constexpr size_t kNeedsVector = SIZE_MAX;
  List<size_t> last_use(program.size());
  for (size_t position = 0; position < actions.size(); ++position) {
    const std::span<const Vector> inputs = inputs_of(program, actions[position]);
    const std::optional<size_t> masking = masking_input(program, actions[position]);
    for (size_t k = 0; k < inputs.size(); ++k)
      last_use[inputs[k]] = std::max(last_use[inputs[k]], k == masking ? position : kNeedsVector);
  }
  std::array<size_t, kMaskRegisters> busy_until{};
  for (size_t position = 0; position < actions.size(); ++position) {
    const Vector value = actions[position].inputs[0];
    if (actions[position].verb != BodyAction::Verb::compute || last_use[value] == kNeedsVector ||
        !begins_as_mask_register(program[value]))
      continue;
    auto* const free = std::min_element(busy_until.begin() + kFirstMaskRegister, busy_until.end());
    if (*free > position) continue;
    *free = last_use[value];
    program.set_mask_register(value, static_cast<uint8_t>(free - busy_until.begin()));
  }
}

}  // namespace gcn::emu::jit
