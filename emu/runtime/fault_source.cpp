#include "emu/runtime/fault_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emu/analysis/call_stack.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::emu {

void blame_assertion(Finding& finding, const FailedAssertion& assertion, const Program& program) {
  finding.message = fmt::format("the assertion '{}' failed", assertion.condition);
  SourcePlace& place = finding.places.front();
  place.file = assertion.file;
  place.line = assertion.line;
  place.column = 0;
  const std::vector<isa::SourceFile>& files = program.lines().files();
  const auto known = std::ranges::find_if(files, [&](const isa::SourceFile& file) {
    return file.name == assertion.file || file.path == assertion.file;
  });
  const std::vector<std::string>& text =
      program.source_lines(known != files.end() ? *known : isa::SourceFile{assertion.file, assertion.file});
  place.source_text = place.line - 1 < text.size() ? text[place.line - 1] : "";
}

void blame_caller(SourcePlace& place, const Wave& wave, const Module& module) {
  constexpr unsigned kReturnAddressSgpr = 30;
  const uint64_t call = wave.sgpr_pair(kReturnAddressSgpr) - sizeof(uint32_t);
  if (module.line_at(wave.pc) == nullptr || module.authorship_at(call) >= module.authorship_at(wave.pc))
    return;
  const isa::CodeObject& object = module.program().object();
  const isa::Symbol* function = object.function_at(module.to_object(wave.pc));
  const std::optional<isa::Instruction> instruction = module.instruction_at(call);
  if (function == nullptr || object.find_kernel(function->name) != nullptr || !instruction ||
      !is_call(instruction->op))
    return;
  const SourcePlace caller = locate_instruction(module, call);
  place.file = caller.file;
  place.line = caller.line;
  place.column = caller.column;
  place.source_text = caller.source_text;
}

}  // namespace gcn::emu
