#include "emu/compile/llvm/linker.hpp"

#include <fmt/core.h>
#include <lld/Common/Driver.h>
#include <sys/mman.h>
#include <unistd.h>

#include "isa/support/file.hpp"

LLD_HAS_DRIVER(elf)

namespace gcn::compiler {

// lld knows only files. These are in memory, so that a build that is killed leaves nothing behind.
std::vector<uint8_t> link_code_object(std::string_view object, BuildLog& log) {
  const auto path_of = [](int file) { return fmt::format("/proc/self/fd/{}", file); };
  const int input = memfd_create("program.o", 0);
  const int output = memfd_create("program.hsaco", 0);
  llvm::raw_fd_ostream(input, false) << object;

  std::string messages;
  llvm::raw_string_ostream stream(messages);
  const std::string input_path = path_of(input);
  dup2(output, STDOUT_FILENO);
  const lld::Result result =
      lld::lldMain({"ld.lld", "--no-undefined", "--threads=1", "-shared", input_path.c_str(), "-o", "-"},
                   stream, stream, {{lld::Gnu, &lld::elf::link}});
  dup2(STDERR_FILENO, STDOUT_FILENO);
  log.text += messages;
  if (result.retCode != 0) throw BuildFailure{};
  return read_file(path_of(output));
}

}  // namespace gcn::compiler
