// gcn_isa_reference FILE writes the instruction reference, docs/instructions.md, from the table.
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "isa/codec/instruction_set.hpp"
#include "isa/codec/matrix_passes.hpp"
#include "isa/codec/synopsis.hpp"
#include "isa/reference/meanings.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace gcn::isa {
namespace {

constexpr std::string_view kIntroduction = R"(# Instruction reference

Made from the tables in `isa/spec` by `cmake --build build --target update_instruction_reference`.
[syntax.md](syntax.md) explains operands and modifiers.

- **Meaning** calls the destination D, the sources in written order A, B and C, and the value in memory M. The debugger's
  `help MNEMONIC` shows it too. [semantics.md](semantics.md) has rounding, NaNs and modifiers.
- **Operands** are in written order, each with its type, for the shortest encoding on the newest chip that has
  the instruction. Modifiers widen or drop some memory operands. `mask` has one bit per lane.
- **gfx6** to **gfx950** give the opcode in hexadecimal, with the encoding or the mnemonic where it differs.
- **Also** lists the longer encodings. **Modifiers** are those of VOP3 where there is that form.
- **Notes** give what is used without being named, and the `s_waitcnt` counters that are raised. All vector
  instructions but `v_readlane_b32`, `v_writelane_b32` and the matrix products read EXEC. DS instructions read M0 up to gfx8.
)";

struct Section {
  Encoding family;
  std::string_view title;
};

constexpr Section kSections[] = {
    {Encoding::sop1, "Scalar, one source"},
    {Encoding::sop2, "Scalar, two sources"},
    {Encoding::sopk, "Scalar, with a 16-bit constant"},
    {Encoding::sopc, "Scalar compares"},
    {Encoding::sopp, "Program control"},
    {Encoding::smem, "Scalar memory"},
    {Encoding::vop1, "Vector, one source"},
    {Encoding::vop2, "Vector, two sources"},
    {Encoding::vop3, "Vector, long encoding only"},
    {Encoding::vop3p, "Vector: packed, mixed precision and matrix"},
    {Encoding::vopc, "Vector compares"},
    {Encoding::vintrp, "Interpolation"},
    {Encoding::ds, "Local and global data share"},
    {Encoding::mubuf, "Buffers"},
    {Encoding::mtbuf, "Typed buffers"},
    {Encoding::flat, "Flat memory"},
    {Encoding::global, "Global memory"},
    {Encoding::scratch, "Scratch memory"},
    {Encoding::mimg, "Images"},
    {Encoding::exp, "Exports"},
};

using Words = std::vector<std::string>;

std::string joined(const Words& words, std::string_view separator = ", ") {
  return fmt::format("{}", fmt::join(words, separator));
}

std::vector<const Target*> targets_with(const Operation& op) {
  std::vector<const Target*> targets;
  for (const Target& target : all_targets()) {
    if (op.exists_on(target)) targets.push_back(&target);
  }
  return targets;
}

std::string operands_cell(const Target& target, const Variant& variant) {
  Words operands;
  for (const Parameter& parameter : variant.parameters()) {
    operands.emplace_back(name_of(variant, parameter));
    if (parameter.kind != Parameter::Kind::operand || parameter.accepts.vcc) continue;
    if (variant.operation->matrix) {
      operands.back() +=
          fmt::format(":b{}", 32 * operand_dwords(target, blank_instruction(variant), parameter.slot));
      continue;
    }
    operands.back() += fmt::format(":{}", name_of(variant.operation->type(parameter.slot)));
  }
  return joined(operands);
}

std::string opcode_cell(const Operation& op, const Form& form) {
  if (form.encoding == Encoding::none) return "";
  std::string cell = fmt::format("{:02x}", form.opcode);
  if (form.encoding != op.family) cell = fmt::format("{} {}", name_of(form.encoding), cell);
  return form.mnemonic == op.name ? cell : fmt::format("{} `{}`", cell, form.mnemonic);
}

std::string longer_encodings_cell(const Operation& op) {
  const std::vector<const Target*> targets = targets_with(op);
  Words names;
  for (Encoding encoding : {Encoding::vop3, Encoding::sdwa, Encoding::dpp}) {
    const auto has_it = [&](const Target* target) { return has_encoding(*target, op, encoding); };
    if (encoding == op.family || std::none_of(targets.begin(), targets.end(), has_it)) continue;
    names.emplace_back(name_of(encoding));
    if (!has_it(targets.back())) names.back() += " (not on the newest)";
  }
  return joined(names);
}

void add_implicit(Words& notes, std::string_view verb, Implicit implicit) {
  Words names;
  if (implicit.exec) names.emplace_back("EXEC");
  if (implicit.vcc) names.emplace_back("VCC");
  if (implicit.scc) names.emplace_back("SCC");
  if (implicit.m0) names.emplace_back("M0");
  if (implicit.dst) names.emplace_back("its destination");
  if (!names.empty()) notes.push_back(fmt::format("{} {}", verb, joined(names)));
}

std::string notes_cell(const Operation& op) {
  Words notes;
  Implicit reads = op.reads;
  reads.exec &= op.unit == Unit::scalar_alu || op.unit == Unit::control;
  add_implicit(notes, "reads", reads);
  add_implicit(notes, "writes", op.writes);
  if (op.matrix)
    notes.push_back(fmt::format("{} passes", matrix_passes(*targets_with(op).back(), {.op = op.op})));
  if (op.counters.vm) notes.emplace_back("vmcnt");
  if (op.counters.lgkm) notes.emplace_back("lgkmcnt");
  if (op.counters.exp) notes.emplace_back("expcnt");
  Words generations;
  for (size_t i = 0; i < kGenerationCount; ++i) {
    if (op.alias_generations >> i & 1) generations.emplace_back(name_of(static_cast<Generation>(i)));
  }
  if (!generations.empty())
    notes.push_back(fmt::format("the long form is also `{}` on {}", op.alias, joined(generations)));
  if (op.feature != Feature::none) {
    Words chips;
    for (const Target* target : targets_with(op)) chips.emplace_back(target->name);
    notes.push_back("only " + joined(chips));
  }
  return joined(notes, "; ");
}

Words cells_of(const Operation& op) {
  const InstructionSet& set = InstructionSet::of(*targets_with(op).back());
  const Variant& shortest = set.variants(op.op).front();
  const Variant* long_form = set.find(op.op, Encoding::vop3);
  const std::string meaning = meaning_of(op);
  if (meaning.empty())
    throw InputError(fmt::format("isa/spec/meanings.txt does not say what {} does", op.name));
  Words cells = {fmt::format("`{}`", op.name), meaning, operands_cell(*targets_with(op).back(), shortest)};
  for (const Form& form : op.forms) cells.push_back(opcode_cell(op, form));
  cells.insert(cells.end(), {longer_encodings_cell(op), modifier_synopsis(long_form ? *long_form : shortest),
                             notes_cell(op)});
  return cells;
}

// The first row is the heading. Columns with nothing under it are left out.
std::string table_of(std::vector<Words> rows) {
  for (size_t column = rows[0].size(); column-- > 0;) {
    const auto is_blank = [column](const Words& row) { return row[column].empty(); };
    if (!std::all_of(rows.begin() + 1, rows.end(), is_blank)) continue;
    for (Words& row : rows) row.erase(row.begin() + column);
  }
  rows.insert(rows.begin() + 1, Words(rows[0].size(), "---"));
  std::string text;
  for (const Words& row : rows) text += "| " + joined(row, " | ") + " |\n";
  return text;
}

std::string reference_page() {
  std::string page(kIntroduction);
  for (const Section& section : kSections) {
    std::vector<Words> rows = {{"Instruction", "Meaning", "Operands", "gfx6", "gfx7", "gfx8", "gfx9",
                                "gfx908", "gfx90a", "gfx942", "gfx950", "Also", "Modifiers", "Notes"}};
    for (const Operation& op : all_operations()) {
      if (op.family == section.family) rows.push_back(cells_of(op));
    }
    std::sort(rows.begin() + 1, rows.end());
    page += fmt::format("\n## {} ({})\n\n{}", section.title, name_of(section.family), table_of(rows));
  }
  return page;
}

}  // namespace
}  // namespace gcn::isa

int main(int argc, char** argv) try {
  if (argc != 2) throw gcn::InputError("usage: gcn_isa_reference FILE");
  gcn::write_file(argv[1], gcn::isa::reference_page());
  return 0;
} catch (const gcn::InputError& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 2;
}
