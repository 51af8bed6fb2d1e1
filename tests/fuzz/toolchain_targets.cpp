#include <fmt/format.h>

#include "asm/assembler.hpp"
#include "asm/listing/listing.hpp"
#include "isa/object/code_object.hpp"
#include "isa/object/fat_binary.hpp"
#include "isa/object/kernel_source.hpp"
#include "isa/object/line_table.hpp"
#include "tests/fuzz/targets.hpp"

namespace gcn::fuzz {
namespace {

/// A chip, a byte of options, and source.
const Registration assembly("assembly", [](std::string_view input) {
  const isa::Target& chip = take_chip(input);
  const uint8_t choice = take_byte(input);
  as::Options options{.target = (choice & 4) != 0 ? &chip : nullptr,
                      .format = static_cast<as::OutputFormat>((choice & 3) % 3),
                      .line_info = (choice & 8) != 0};
  if ((choice & 16) != 0) options.show_encoding = [](std::string_view) {};
  const as::Assembly result = as::assemble(input, "fuzz.s", options);
  require(result.succeeded() || !render(result.diagnostics).empty(), "it failed with no message");
});

/// A chip and code. Its listing must assemble to the same bytes.
const Registration decoder("decoder", [](std::string_view input) {
  const isa::Target& chip = take_chip(input);
  const std::vector<uint8_t> code(input.begin(), input.end());
  std::string text;
  listing::disassemble_raw(code, {.target = &chip}, [&](std::string_view lines) { text += lines; });
  const as::Assembly again = as::assemble(text, "fuzz.s", {.target = &chip, .format = as::OutputFormat::raw});
  require(again.succeeded() && again.bytes == code,
          fmt::format("{}: this does not give {:#x}:\n{}{}", chip.name, fmt::join(words_of(input), " "), text,
                      render(again.diagnostics)));
});

const Registration object("object", [](std::string_view input) {
  listing::disassemble_object({input.begin(), input.end()}, {}, [](std::string_view) {});
  const isa::CodeObject code({input.begin(), input.end()}, "fuzz.hsaco");
  const isa::LineTable lines(code);
  for (const isa::LineRow& row : lines.rows()) require(row.file < lines.files().size(), "a row has no file");
  isa::read_kernel_sources(code);
  require(code.load(uint64_t{1} << 32).size() == code.image_size(), "the image has another size");
});

/// A bundle, or a host's ELF file with bundles in it.
const Registration bundle("bundle", [](std::string_view input) {
  const std::vector<uint8_t> bytes(input.begin(), input.end());
  if (isa::looks_like_bundle(bytes))
    require(isa::Bundle(bytes).size() <= bytes.size(), "a bundle outgrows its file");
  const std::optional<isa::FatBinary> binary = isa::FatBinary::in(bytes, "fuzz");
  if (!binary) return;
  const isa::TargetId target = binary->choose_target(nullptr, {});
  require(binary->code_object(binary->choose_unit(target, "k"), target).has_value(),
          "the chosen unit has no code");
});

}  // namespace
}  // namespace gcn::fuzz
