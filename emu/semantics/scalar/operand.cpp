#include "emu/semantics/scalar/operand.hpp"

#include "emu/semantics/memory/apertures.hpp"

namespace gcn::emu {
namespace {

/// The aperture registers are 64 bits wide. A narrower operand gets their low half.
ScalarSource special_source(const isa::Operand& operand, const isa::Target& target) {
  const auto address = [&](uint64_t value) {
    return ScalarSource{.constant = operand.dwords == 2 ? value : static_cast<uint32_t>(value)};
  };
  const Apertures apertures = apertures_of(target);
  switch (operand.special()) {
    case isa::Special::shared_base: return address(apertures.shared_base);
    case isa::Special::shared_limit: return address(apertures.shared_limit());
    case isa::Special::private_base: return address(apertures.private_base);
    case isa::Special::private_limit: return address(apertures.private_limit());
    case isa::Special::scc: return {ScalarSource::Kind::scc};
    case isa::Special::vccz: return {ScalarSource::Kind::vccz};
    case isa::Special::execz: return {ScalarSource::Kind::execz};
    default: return {};  // No compute wave takes part in ordered pixel shading.
  }
}

}  // namespace

ScalarSource ScalarSource::of(const isa::Operand& operand, const StepSettings& settings) {
  if (operand.is_constant()) return {.constant = isa::constant_value(operand)};
  if (operand.kind == isa::OperandKind::special) return special_source(operand, settings.target);
  if (!operand.is_scalar()) return {};
  const bool in_range = has_scalar_registers(operand.index, operand.dwords, settings);
  return {operand.dwords == 1 ? Kind::dword : Kind::pair, in_range ? operand.index : uint16_t{0}};
}

std::array<ScalarSource, 3> scalar_parameters(const isa::Instruction& instruction,
                                              const StepSettings& settings) {
  const isa::Implicit reads = isa::operation(instruction.op).reads;
  std::array<ScalarSource, 3> parameters;
  size_t count = 0;
  for (const isa::Operand& source : instruction.src) {
    if (source) parameters[count++] = ScalarSource::of(source, settings);
  }
  if (reads.dst) parameters[count++] = ScalarSource::of(instruction.dst, settings);
  if (reads.scc) parameters[count++] = {ScalarSource::Kind::scc};
  if (reads.exec) parameters[count++] = {ScalarSource::Kind::pair, isa::kExec};
  return parameters;
}

}  // namespace gcn::emu
