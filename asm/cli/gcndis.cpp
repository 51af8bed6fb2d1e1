#include <fmt/core.h>

#include "asm/listing/listing.hpp"
#include "isa/codec/target_names.hpp"
#include "isa/command/command.hpp"
#include "isa/object/elf_file.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace {

using namespace gcn;

struct Request {
  listing::Options options;
  std::string input;
  bool is_raw = false;

  void set_format(const std::string& name) {
    if (name != "hsaco" && name != "obj" && name != "raw") {
      throw InputError(fmt::format("there is no format '{}'; there are hsaco, obj and raw", name));
    }
    is_raw = name == "raw";
  }
};

int run(const Request& request) {
  std::vector<uint8_t> bytes = read_file(request.input);
  bool has_started = false;
  const listing::Sink print = [&](std::string_view text) {
    has_started = true;
    write_file("-", text);
  };
  if (request.is_raw) {
    listing::disassemble_raw(bytes, request.options, print);
    return 0;
  }
  if (!isa::looks_like_elf(bytes)) {
    throw InputError(
        fmt::format("{}: not an ELF file; for bare machine code, use --format raw", request.input));
  }
  try {
    listing::disassemble_object(std::move(bytes), request.options, print);
  } catch (const InputError& error) {
    if (has_started) throw;  // The output is at fault, not the file.
    throw InputError(fmt::format("{}: {}", request.input, error.what()));
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  Request request;
  const Command gcndis{
      .name = "gcndis",
      .summary = "Disassemble code for AMD GCN GPUs (gfx6 to gfx9)",
      .details =
          "Prints source that gcnas turns back into the same code, descriptors and metadata. Addresses "
          "become labels, so the source can be edited.",
      .examples = {"gcndis kernel.hsaco > kernel.s",
                   "gcndis --mcpu tahiti --format raw --show-encoding code.bin"},
      .options = {{.names = "file",
                   .value = "FILE",
                   .help = "A code object, or - for standard input",
                   .take = set_text(request.input),
                   .required = true},
                  target_option(
                      [&](const std::string& name) { request.options.target = &isa::target_named(name); }),
                  {.names = "--format",
                   .value = "FORMAT",
                   .help = "raw for bare machine code; hsaco and obj are recognised without this",
                   .take = [&](const std::string& name) { request.set_format(name); },
                   .suggestions = {"hsaco", "obj", "raw"}},
                  {"--show-encoding", "", "Add each instruction's address and words as a comment",
                   set_flag(request.options.show_encoding)}},
      .run = [&] { return run(request); }};
  return run_command_line(gcndis, argc, argv);
}
