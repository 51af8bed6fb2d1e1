#include <fmt/core.h>

#include <array>

#include "asm/listing/hex_text.hpp"
#include "asm/listing/listing.hpp"
#include "isa/command/target_options.hpp"
#include "isa/object/elf_file.hpp"
#include "isa/object/fat_binary.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/overwrite.hpp"

namespace {

using namespace gcn;

struct Request {
  listing::Options options;
  std::string input;
  std::string format;
  std::string kernel;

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

void print_object(std::vector<uint8_t> bytes, const listing::Options& options, const std::string& name) {
  bool has_started = false;
  try {
    listing::disassemble_object(std::move(bytes), options, [&](std::string_view text) {
      has_started = true;
      write_file("-", text);
    });
  } catch (const InputError& error) {
    if (has_started) throw;  // The output is at fault, not the file.
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

void print_units(const isa::FatBinary& binary, const Request& request) {
  const isa::TargetId target = binary.choose_target(request.options.target, request.options.features);
  const size_t first = request.kernel.empty() ? 0 : binary.choose_unit(target, request.kernel);
  const size_t end = request.kernel.empty() ? binary.unit_count() : first + 1;
  for (size_t unit = first; unit < end; ++unit) {
    std::optional<std::vector<uint8_t>> bytes = binary.code_object(unit, target);
    if (binary.unit_count() > 1) {
      write_file("-", fmt::format("; Translation unit {} of {}{}\n", unit + 1, binary.unit_count(),
                                  bytes ? "" : " has no code for " + target.name()));
    }
    if (bytes)
      print_object(std::move(*bytes), {.show_encoding = request.options.show_encoding}, binary.name_of(unit));
  }
}

int run(const Request& request) {
  refuse_to_replace("-", std::array{request.input});
  const bool is_bare = request.format == "raw" || request.format == "hex";
  std::optional<isa::FatBinary> binary = is_bare ? std::nullopt : isa::FatBinary::open(request.input);
  std::vector<uint8_t> bytes = binary ? std::vector<uint8_t>() : read_file(request.input);
  if (!binary && !is_bare) binary = isa::FatBinary::in(bytes, request.input);
  if (binary) {
    print_units(*binary, request);
    return 0;
  }
  if (!request.kernel.empty())
    throw InputError(fmt::format(
        "--kernel chooses a unit of a HIP program, library or bundle, and {} is none", request.input));
  if (is_bare || !isa::looks_like_elf(bytes)) {
    listing::disassemble_raw(request.format == "raw" ? std::move(bytes) : code_in_hex(bytes, request),
                             request.options, [](std::string_view text) { write_file("-", text); });
    return 0;
  }
  print_object(std::move(bytes), request.options, request.input);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  Request request;
  const Command gcndis{
      .name = "gcndis",
      .summary = "Disassemble code for AMD GCN and CDNA GPUs (gfx6 to gfx950)",
      .details =
          "Prints source that gcnas turns back into the same code, descriptors and metadata. Addresses "
          "become labels, so the source can be edited.",
      .examples = {"gcndis kernel.hsaco > kernel.s",
                   "gcndis --mcpu tahiti --format raw --show-encoding code.bin",
                   "echo 7e0002f2 bf810000 | gcndis --mcpu gfx900 -"},
      .options =
          {{.names = "file",
            .value = "FILE",
            .help = "A code object; a HIP program, library or bundle; or - for standard input",
            .take = set_text(request.input),
            .required = true},
           target_option(request.options.target, request.options.features),
           features_option(request.options.features),
           {.names = "--format",
            .value = "FORMAT",
            .help =
                "raw for bare machine code; hex (words as text), hsaco and obj are recognised without this",
            .take = [&](const std::string& name) { request.set_format(name); },
            .suggestions = {"hsaco", "obj", "raw", "hex"}},
           {"--kernel", "NAME", "Of a HIP program's translation units, list only the one with this kernel",
            set_text(request.kernel)},
           {"--show-encoding", "", "Add each instruction's address and words as a comment",
            set_flag(request.options.show_encoding)}},
      .run = [&] { return run(request); }};
  return run_command_line(gcndis, argc, argv);
}
