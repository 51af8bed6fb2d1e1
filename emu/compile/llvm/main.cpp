// gcnemu-compiler: carries out one CompileJob. Being a program of its own keeps LLVM, its memory and its
// crashes out of users' processes.
#include <link.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "emu/compile/cache.hpp"
#include "emu/compile/llvm/back_end.hpp"
#include "emu/compile/llvm/device_library.hpp"
#include "emu/compile/llvm/front_end.hpp"
#include "emu/compile/llvm/program.hpp"
#include "isa/support/file.hpp"

namespace gcn::compiler {
namespace {

std::unique_ptr<llvm::Module> join_units(const emu::CompileJob& job, llvm::LLVMContext& context,
                                         BuildLog& log) {
  std::unique_ptr<llvm::Module> joined;
  for (const std::vector<uint8_t>& bitcode : job.modules) {
    auto module = llvm::parseBitcodeFile({llvm::toStringRef(bitcode), "unit"}, context);
    if (!module) log.fail("a compiled unit is damaged: " + llvm::toString(module.takeError()));
    if (!joined) {
      joined = std::move(*module);
    } else if (llvm::Linker::linkModules(*joined, std::move(*module))) {
      throw BuildFailure{};
    }
  }
  return joined;
}

std::vector<uint8_t> bitcode_of(const llvm::Module& module) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(module, stream);
  return {bytes.begin(), bytes.end()};
}

/// The files, other than this program, whose replacement may change a result.
std::vector<std::string> tools_of(const emu::CompileJob& job) {
  std::vector<std::string> tools = FrontEnd::own_headers();
  llvm::append_range(tools, device_library_files(job.device_libraries));
  const auto add_library = [](dl_phdr_info* library, size_t, void* list) {
    const llvm::StringRef path = library->dlpi_name;
    if (path.contains("LLVM") || path.contains("clang"))
      static_cast<decltype(tools)*>(list)->emplace_back(path);
    return 0;
  };
  dl_iterate_phdr(add_library, &tools);
  return tools;
}

/// Leaves without freeing anything, which would only take time.
[[noreturn]] void answer(int client, const emu::CompileResult& result) {
  emu::ArchiveWriter output;
  output(result);
  llvm::raw_fd_ostream(client, false) << llvm::toStringRef(output.bytes());
  _exit(0);
}

[[noreturn]] void serve(int client, const emu::CompileJob& job) {
  BuildLog log;
  llvm::LLVMContext context;
  std::optional<FrontEnd> front_end;
  std::unique_ptr<llvm::Module> module;
  emu::CompileResult result;
  try {
    front_end.emplace(job, log);
    const emu::CacheEntry entry(job, front_end->preprocess());
    if (const auto kept = front_end->is_repeatable() ? entry.load() : std::nullopt) answer(client, *kept);

    start_back_end();
    log.listen_to(context);
    const bool has_source = job.input == emu::CompileJob::Input::source;
    module = has_source ? front_end->translate(context) : join_units(job, context, log);
    result.binary = job.output == emu::CompileJob::Output::bitcode
                        ? bitcode_of(*module)
                        : make_code_object(*module, job, *front_end, log);
    result = {emu::CompileResult::Status::ok, std::move(result.binary), log.text, front_end->files()};
    if (front_end->is_repeatable()) entry.store(result, tools_of(job));
  } catch (const BuildFailure& failure) {
    result = {.status = failure.status, .log = log.text};
    if (front_end) result.files = front_end->files();
  }
  answer(client, result);
}

}  // namespace
}  // namespace gcn::compiler

int main(int argc, char** argv) try {
  if (argc != 2 || std::string_view(argv[1]) != "--serve") {
    std::fputs("gcnemu-compiler compiles OpenCL C for gcnemu and its libraries, which start it themselves\n",
               stderr);
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Some of LLVM's options print to the standard output.
  const int client = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const std::vector<uint8_t> input = gcn::read_file("-");
  gcn::emu::CompileJob job;
  gcn::emu::ArchiveReader{input}(job);
  gcn::compiler::serve(client, job);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
