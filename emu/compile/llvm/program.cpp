#include "emu/compile/llvm/program.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "emu/compile/llvm/back_end.hpp"
#include "emu/compile/llvm/device_library.hpp"
#include "emu/compile/llvm/kernels.hpp"
#include "emu/compile/llvm/linker.hpp"
#include "emu/compile/llvm/printf_lowering.hpp"
#include "emu/compile/llvm/repairs.hpp"
#include "emu/compile/llvm/source_facts.hpp"
#include "emu/compile/llvm/source_marks.hpp"

namespace gcn::compiler {
namespace {

void require_valid(const llvm::Module& module, BuildLog& log) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(module, &stream)) log.fail("the program's IR is not valid: " + faults);
}

std::vector<uint8_t> generate(llvm::Module& module, const emu::CompileJob& job, FrontEnd& front_end,
                              emu::ProgramFacts& facts, MarkTable* marks, BuildLog& log) {
  const CodeSettings& settings = front_end.settings();
  BackEnd back_end(module, settings);
  lower_printf(module);
  replace_faulty_library_functions(module);
  link_device_library(module, job.device_libraries, settings, log);
  allow_library_overflows(module);
  keep_library_atomics_native(module);
  set_object_version(module, back_end.safe_object_version());
  require_valid(module, log);

  front_end.optimise(module);
  if (settings.optimisation > 0) remove_uncalled_functions(module);
  refuse_undefined_functions(module, log);
  if (marks != nullptr) {
    mark_unwritten_arguments(module);
    marks->settle(module);
  }
  const std::string object = back_end.emit(facts.locals);
  log.stop_at_errors();
  return link_code_object(object, log);
}

void set_llvm_option(llvm::StringRef name, llvm::StringRef value) {
  llvm::cl::getRegisteredOptions().lookup(name)->addOccurrence(0, name, value);
}

/// It changes LLVM's options, so it comes last.
std::vector<uint8_t> make_twin(llvm::Module& module, const emu::CompileJob& job, FrontEnd& front_end,
                               emu::ProgramFacts facts, BuildLog& log) {
  // The checker must see private arrays as private, and each lane's own atomic.
  set_llvm_option("disable-promote-alloca-to-lds", "true");
  set_llvm_option("amdgpu-atomic-optimizer-strategy", "None");
  // They have been given once.
  log.warnings = BuildLog::Warnings::hidden;

  MarkTable marks;
  mark_indices(module, marks, facts);
  mark_synchronisation(module, marks);
  mark_values(module, marks, facts);
  std::vector<uint8_t> twin = generate(module, job, front_end, facts, &marks, log);
  facts.is_twin = true;
  facts.marks = marks.read(twin);
  attach_facts(twin, facts);
  return twin;
}

}  // namespace

std::vector<uint8_t> make_code_object(llvm::Module& module, const emu::CompileJob& job, FrontEnd& front_end,
                                      BuildLog& log) {
  log.listen_to(module.getContext());
  narrow_private_pointers(module);
  store_only_named_components(module);
  merge_kernels_with_bodies(module);
  lift_group_limits(module, job.groups);
  if (front_end.settings().optimisation > 0) remove_uncalled_functions(module);
  allow_recursion(module, log);
  refuse_missing_services(module, log);
  log.stop_at_errors();

  emu::ProgramFacts facts{.sources = job.sources};
  find_access_facts(module, facts);
  find_pointees(module, facts);
  const std::unique_ptr<llvm::Module> copy = job.with_twin ? llvm::CloneModule(module) : nullptr;
  std::vector<uint8_t> binary = generate(module, job, front_end, facts, nullptr, log);
  if (copy) facts.twin = make_twin(*copy, job, front_end, facts, log);
  attach_facts(binary, facts);
  return binary;
}

}  // namespace gcn::compiler
