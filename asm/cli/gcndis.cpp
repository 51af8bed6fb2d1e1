#include <fmt/core.h>

#include <array>

#include "asm/listing/hex_text.hpp"
#include "asm/listing/listing.hpp"
#include "isa/command/command.hpp"
#include "isa/object/elf_file.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/overwrite.hpp"

namespace {

using namespace gcn;

struct Request {
  listing::Options options;
  std::string input;
  std::string format;

  void set_target(const std::string& name) {
    const isa::TargetId id = isa::TargetId::parse(name);
    options.target = id.target;
    options.features = options.features.completed_by(id.features);
  }
  void set_format(const std::string& name) {
    if (name != "hsaco" && name != "obj" && name != "raw" && name != "hex") {
      throw InputError(fmt::format("there is no format '{}'; there are hsaco, obj, raw and hex", name));
    }
    format = name;
  }
};

std::vector<uint8_t> code_in_hex(const std::vector<uint8_t>& text, const Request& request) try {
  return listing::parse_hex_text({reinterpret_cast<const char*>(text.data()), text.size()});
} catch (const InputError& error) {
  if (request.format == "hex") throw InputError(fmt::format("{}: {}", request.input, error.what()));
  throw InputError(
      fmt::format("{}: not an ELF file; for bare machine code use --format raw, and for words in "
                  "hexadecimal --format hex",
                  request.input));
}

int run(const Request& request) {
  refuse_to_replace("-", std::array{request.input});
  std::vector<uint8_t> bytes = read_file(request.input);
  bool has_started = false;
  const listing::Sink print = [&](std::string_view text) {
    has_started = true;
    write_file("-", text);
  };
  if (request.format == "raw" || request.format == "hex" || !isa::looks_like_elf(bytes)) {
    listing::disassemble_raw(request.format == "raw" ? std::move(bytes) : code_in_hex(bytes, request),
                             request.options, print);
    return 0;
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
                   "gcndis --mcpu tahiti --format raw --show-encoding code.bin",
                   "echo 7e0002f2 bf810000 | gcndis --mcpu gfx900 -"},
      .options =
          {{.names = "file",
            .value = "FILE",
            .help = "A code object, or - for standard input",
            .take = set_text(request.input),
            .required = true},
           target_option([&](const std::string& name) { request.set_target(name); }),
           {"--mattr", "FEATURES", "Target features as llvm-mc takes them: -mattr=-xnack",
            [&](const std::string& list) {
              request.options.features =
                  isa::TargetFeatures::parse_attributes(list).completed_by(request.options.features);
            },
            true},
           {.names = "--format",
            .value = "FORMAT",
            .help =
                "raw for bare machine code; hex (words as text), hsaco and obj are recognised without this",
            .take = [&](const std::string& name) { request.set_format(name); },
            .suggestions = {"hsaco", "obj", "raw", "hex"}},
           {"--show-encoding", "", "Add each instruction's address and words as a comment",
            set_flag(request.options.show_encoding)}},
      .run = [&] { return run(request); }};
  return run_command_line(gcndis, argc, argv);
}
