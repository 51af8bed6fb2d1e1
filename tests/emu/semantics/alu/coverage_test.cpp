// Walks the instruction table: all of it has semantics, the ALUs have cases, and docs/coverage.md says so.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <set>

#include "isa/codec/codec.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/support/file.hpp"
#include "tests/emu/semantics/alu/case_files.hpp"

namespace gcn::emu::test {
namespace {

constexpr const char* kCoveragePath = GCN_SOURCE_DIR "/docs/coverage.md";

constexpr const char* kCoveragePage = R"(# What the emulator executes

This page is made from the instruction table and the emulator, by the build target `update_coverage`.
[The instruction reference](instructions.md) lists the operations, and [semantics.md](semantics.md) says how they behave.

## Operations by target

Each cell has the operations that execute, out of those that the target has. One that executes does so in all of its
encodings: 32-bit, VOP3, SDWA and DPP.

| Targets | Scalar ALU | Program control | Scalar memory | Vector ALU | LDS and GDS | Vector memory | Export | All |
|---|---|---|---|---|---|---|---|---|
{}
## Operations that stop the launch

The fault gives the instruction, its place and the reason.

| Reason | Operations |
|---|---|
{}
`s_sendmsg` and `s_sendmsghalt` stop for a geometry shader's message. An image or format instruction stops when its
descriptor asks for what only a graphics pipeline has: see [memory.md](memory.md#images). `ds_ordered_count` stops for its
operation `wrap`, and a transposing read of LDS unless all lanes are active.
)";

bool is_alu_or_control(const isa::Operation& operation) {
  return operation.memory.action == isa::Action::none;
}

/// With register 0 for every operand.
isa::Instruction simplest_instruction(const isa::Target& target, const isa::Variant& variant) {
  isa::Instruction instruction = isa::blank_instruction(variant);
  instruction.dmask = variant.modifiers.has(isa::Modifier::dmask) ? 1 : 0;
  instruction.gds = variant.operation->traits.gds_only;
  for (const isa::Parameter& parameter : variant.parameters()) {
    if (parameter.kind != isa::Parameter::Kind::operand) continue;
    const auto dwords = static_cast<uint8_t>(isa::operand_dwords(target, instruction, parameter.slot));
    if (dwords == 0) continue;
    instruction[parameter.slot] = {.kind = parameter.accepts.vgpr || parameter.accepts.agpr
                                               ? isa::OperandKind::vgpr
                                               : isa::OperandKind::scalar,
                                   .type = variant.operation->type(parameter.slot),
                                   .dwords = dwords};
  }
  return instruction;
}

/// Why the operation never executes, or nothing. With no lane active, no address is at fault.
std::string reason_for_stopping(const isa::Target& target, const isa::Operation& operation) {
  Surroundings surroundings;
  for (const isa::Variant& variant : isa::InstructionSet::of(target).variants(operation.op)) {
    const std::unique_ptr<Step> step =
        prepare_any(simplest_instruction(target, variant), settings_for(target));
    if (step == nullptr) FAIL(operation.name << variant.suffix << " has no semantics on " << target.name);
    if (!is_alu_or_control(operation) && operation.family != isa::Encoding::mimg) continue;
    Wave wave = fresh_wave();
    wave.set_sgpr_pair(isa::kExec, 0);
    step->run(wave, surroundings);
  }
  return surroundings.fault ? surroundings.fault->message : "";
}

std::string coverage_cells(const isa::Target& target, std::map<std::string_view, std::string>& reasons) {
  constexpr size_t kAllUnits = static_cast<size_t>(isa::Unit::exports) + 1;
  std::array<std::pair<int, int>, kAllUnits + 1> counts{};
  for (const isa::Operation& operation : isa::all_operations()) {
    if (!operation.exists_on(target)) continue;
    const std::string reason = reason_for_stopping(target, operation);
    if (!reason.empty()) reasons[operation.name] = reason;
    for (size_t column : {static_cast<size_t>(operation.unit), kAllUnits}) {
      counts[column].first += reason.empty() ? 1 : 0;
      ++counts[column].second;
    }
  }
  std::string cells;
  for (const auto& [executed, all] : counts) cells += fmt::format(" {}/{} |", executed, all);
  return cells;
}

std::string coverage_page() {
  std::map<std::string_view, std::string> reasons;
  std::vector<std::pair<std::string, std::string>> rows;
  for (const isa::Target& target : isa::all_targets()) {
    const std::string cells = coverage_cells(target, reasons);
    const auto same = std::ranges::find(rows, cells, &std::pair<std::string, std::string>::second);
    if (same == rows.end()) {
      rows.emplace_back(target.name, cells);
    } else {
      same->first += fmt::format(", {}", target.name);
    }
  }
  std::string targets, stops;
  for (const auto& [names, cells] : rows) targets += fmt::format("| {} |{}\n", names, cells);
  std::map<std::string, std::vector<std::string_view>> by_reason;
  for (const auto& [name, reason] : reasons) {
    by_reason[reason.starts_with(name) ? reason.substr(name.size() + 1) : reason].push_back(name);
  }
  for (const auto& [reason, names] : by_reason)
    stops += fmt::format("| {} | `{}` |\n", reason, fmt::join(names, "`, `"));
  return fmt::format(kCoveragePage, targets, stops);
}

TEST_CASE("every operation has semantics on every target, as docs/coverage.md says") {
  const bool is_current = coverage_page() == read_text(kCoveragePath);
  INFO("build the target update_coverage");
  CHECK(is_current);
}

TEST_CASE("write docs/coverage.md", "[.][update_coverage]") {
  CHECK_NOTHROW(write_file(kCoveragePath, coverage_page()));
}

// tests/emu/semantics/memory has the same walk for the other operations, as matrix_test.cpp and
// narrow_test.cpp have for theirs. CDNA counts as gfx9.
TEST_CASE("every ALU and control operation has a case on every generation that has it") {
  const auto kind_of = [](const isa::Target& target) {
    return std::min(target.generation, isa::Generation::gfx9);
  };
  std::set<std::pair<isa::Generation, isa::Op>> tested;
  for (const ValueCase& given : value_cases()) tested.emplace(kind_of(*given.target), given.operation->op);
  for (const ProgramCase& program : program_cases()) {
    for (std::span<const uint32_t> rest = program.code; !rest.empty();) {
      const isa::Instruction instruction = isa::decode(*program.target, rest).value();
      tested.emplace(kind_of(*program.target), instruction.op);
      rest = rest.subspan(instruction.size / 4);
    }
  }
  std::set<std::string_view> untested;
  for (const isa::Target& target : isa::all_targets()) {
    for (const isa::Operation& operation : isa::all_operations()) {
      if (!is_alu_or_control(operation) || !operation.exists_on(target)) continue;
      if (operation.matrix || matches(kNarrowConversions, operation.name)) continue;
      if (!tested.contains({kind_of(target), operation.op})) untested.insert(operation.name);
    }
  }
  CHECK_THAT(fmt::format("{}", fmt::join(untested, " ")), Catch::Equals(""));
}

}  // namespace
}  // namespace gcn::emu::test
