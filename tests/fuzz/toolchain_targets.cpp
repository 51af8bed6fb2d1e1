#include <fmt/format.h>

#include <algorithm>

#include "asm/assembler.hpp"
#include "isa/codec/codec.hpp"
#include "isa/object/code_object.hpp"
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

/// A chip and words. What the disassembler would print as an instruction must assemble to the same words.
const Registration decoder("decoder", [](std::string_view input) {
  const isa::Target& chip = take_chip(input);
  const std::vector<uint32_t> words = words_of(input);
  const std::optional<isa::Instruction> instruction = isa::decode(chip, words);
  if (!instruction) return;
  const std::string text = isa::to_string(chip, *instruction);
  if (!isa::reassembles(chip, *instruction, words)) return;
  const as::Assembly again = as::assemble(text, "fuzz.s", {.target = &chip, .format = as::OutputFormat::raw});
  require(again.succeeded() && input.starts_with(std::string(again.bytes.begin(), again.bytes.end())),
          fmt::format("{}: '{}' does not give {:#x}\n{}", chip.name, text, fmt::join(words, " "),
                      render(again.diagnostics)));
});

const Registration object("object", [](std::string_view input) {
  const isa::CodeObject code({input.begin(), input.end()}, "fuzz.hsaco");
  const isa::LineTable lines(code);
  for (const isa::LineRow& row : lines.rows()) require(row.file < lines.files().size(), "a row has no file");
  require(code.load(uint64_t{1} << 32).size() == code.image_size(), "the image has another size");
});

}  // namespace
}  // namespace gcn::fuzz
