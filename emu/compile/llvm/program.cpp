#include "emu/compile/llvm/program.hpp"

#include <llvm/IR/Verifier.h>

#include "emu/compile/llvm/back_end.hpp"
#include "emu/compile/llvm/device_library.hpp"
#include "emu/compile/llvm/kernels.hpp"
#include "emu/compile/llvm/linker.hpp"
#include "emu/compile/llvm/printf_lowering.hpp"
#include "emu/compile/llvm/repairs.hpp"
#include "emu/compile/llvm/source_facts.hpp"

namespace gcn::compiler {
namespace {

void require_valid(const llvm::Module& module, BuildLog& log) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(module, &stream)) log.fail("the program's IR is not valid: " + faults);
}

std::vector<uint8_t> generate(llvm::Module& module, const emu::CompileJob& job, FrontEnd& front_end,
                              emu::ProgramFacts& facts, BuildLog& log) {
  const CodeSettings& settings = front_end.settings();
  BackEnd back_end(module, settings);
  lower_printf(module);
  replace_faulty_library_functions(module);
  link_device_library(module, job.device_libraries, settings, log);
  set_object_version(module, back_end.safe_object_version());
  require_valid(module, log);

  front_end.optimise(module);
  if (settings.optimisation > 0) remove_uncalled_functions(module);
  refuse_undefined_functions(module, log);
  const std::string object = back_end.emit(facts.locals);
  log.stop_at_errors();
  return link_code_object(object, log);
}

}  // namespace

std::vector<uint8_t> make_code_object(llvm::Module& module, const emu::CompileJob& job, FrontEnd& front_end,
                                      BuildLog& log) {
  log.listen_to(module.getContext());
  narrow_private_pointers(module);
  merge_kernels_with_bodies(module);
  lift_group_limits(module, job.groups);
  if (front_end.settings().optimisation > 0) remove_uncalled_functions(module);
  allow_recursion(module, log);
  refuse_missing_services(module, log);
  log.stop_at_errors();

  emu::ProgramFacts facts{.sources = job.sources};
  find_access_facts(module, facts);
  find_pointees(module, facts);
  std::vector<uint8_t> binary = generate(module, job, front_end, facts, log);
  attach_facts(binary, facts);
  return binary;
}

}  // namespace gcn::compiler
