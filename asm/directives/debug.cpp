#include <dwarf.h>

#include "asm/directives/directive.hpp"

namespace gcn::as {
namespace {

constexpr int64_t kMaxFileNumber = 1'000'000;

void declare_file(Pass& pass) {
  Parser& parser = pass.parser;
  if (parser.at('"')) {
    pass.source_name = parser.string();
    return;
  }
  const uint32_t number = parser.plain_number("the file number", kMaxFileNumber);
  const std::string_view number_text = parser.last();
  LineProgram::File file{.name = parser.string()};
  if (parser.at('"')) file = {std::move(file.name), parser.string()};
  if (const size_t slash = file.name.rfind('/');
      file.directory.empty() && slash != std::string::npos && number != 0) {
    file = {file.name.substr(0, std::max<size_t>(slash, 1)), file.name.substr(slash + 1)};
  }
  if (file.name.empty()) file.name = "<stdin>";
  if (parser.accept_word("md5")) file.md5 = parser.wide_constant();
  if (parser.accept_word("source")) file.source = parser.string();
  const auto [known, is_new] = pass.stated_lines.files().emplace(number, file);
  if (known->second.name != file.name)
    fail(number_text, "file {} is already '{}'", number, known->second.name);
}

void read_row_option(Parser& parser, LineProgram::Row& row) {
  const std::string_view option = parser.name();
  if (option == "is_stmt") {
    row.is_statement = parser.plain_number("is_stmt", 1) != 0;
  } else if (option == "prologue_end") {
    row.ends_prologue = true;
  } else if (option == "epilogue_begin") {
    row.starts_epilogue = true;
  } else if (option == "basic_block") {
    row.starts_block = true;
  } else if (option == "discriminator") {
    row.discriminator = parser.plain_number("the discriminator", UINT32_MAX);
  } else if (option == "isa") {
    row.isa = parser.plain_number("isa", UINT32_MAX);
  } else {
    fail(option, "expected is_stmt, prologue_end, epilogue_begin, basic_block, discriminator or isa");
  }
}

void add_line_row(Pass& pass) {
  Parser& parser = pass.parser;
  LineProgram::Row row{.line = 0, .is_statement = pass.stated_lines.last_was_statement()};
  row.file = parser.plain_number("the file number", kMaxFileNumber);
  if (!pass.stated_lines.files().contains(row.file)) {
    fail(parser.last(), "there is no '.file {}' before this line", row.file);
  }
  if (parser.at_number()) row.line = parser.plain_number("the line", UINT32_MAX);
  if (parser.at_number()) row.column = parser.plain_number("the column", UINT32_MAX);
  while (!parser.at_end()) read_row_option(parser, row);
  pass.stated_lines.hold(row);
}

void choose_frame_sections(Pass& pass) {
  CallFrames& frames = pass.frames;
  frames.wants_eh_frame = frames.wants_debug_frame = false;
  pass.parser.list([&] {
    const std::string_view name = pass.parser.name();
    if (name != ".eh_frame" && name != ".debug_frame") fail(name, "expected .eh_frame or .debug_frame");
    (name == ".eh_frame" ? frames.wants_eh_frame : frames.wants_debug_frame) = true;
  });
}

void start_frame(Pass& pass) {
  pass.parser.accept_word("simple");  // GCN has no initial rules to leave out.
  pass.frames.open();
}

int64_t read_frame_offset(Parser& parser) { return parser.constant("the offset", INT32_MIN, INT32_MAX); }

// Adds an operation, with as many DWARF register numbers as it takes.
template <uint8_t Opcode, int Registers>
CallFrames::Entry& add_rule(Pass& pass) {
  CallFrames::Entry& frame = pass.frames.advance();
  frame.rules.push_back(Opcode);
  for (int i = 0; i < Registers; ++i) {
    if (i > 0) pass.parser.expect(',');
    append_uleb128(frame.rules, pass.parser.constant("the DWARF register number", 0, UINT32_MAX));
  }
  return frame;
}

template <uint8_t Opcode, int Registers>
void add_plain_rule(Pass& pass) {
  add_rule<Opcode, Registers>(pass);
}

template <uint8_t Opcode, int Registers, bool IsRelative>
void set_frame_address(Pass& pass) {
  CallFrames::Entry& frame = add_rule<Opcode, Registers>(pass);
  if (Registers > 0) pass.parser.expect(',');
  frame.cfa_offset = (IsRelative ? frame.cfa_offset : 0) + read_frame_offset(pass.parser);
  append_uleb128(frame.rules, frame.cfa_offset);
}

template <bool IsRelative>
void save_register(Pass& pass) {
  CallFrames::Entry& frame = add_rule<DW_CFA_offset_extended_sf, 1>(pass);
  pass.parser.expect(',');
  const int64_t offset = read_frame_offset(pass.parser) - (IsRelative ? frame.cfa_offset : 0);
  append_sleb128(frame.rules, offset / CallFrames::kAlignment);
}

void add_rule_bytes(Pass& pass) {
  CallFrames::Entry& frame = pass.frames.advance();
  pass.parser.list([&] { frame.rules.push_back(pass.parser.constant("a byte", INT8_MIN, UINT8_MAX)); });
}

constexpr Directive kDebugDirectives[] = {
    {".file", declare_file},
    {".loc", add_line_row},
    {".cfi_sections", choose_frame_sections},
    {".cfi_startproc", start_frame},
    {".cfi_endproc", [](Pass& pass) { pass.frames.close(); }},
    {".cfi_def_cfa", set_frame_address<DW_CFA_def_cfa, 1, false>},
    {".cfi_def_cfa_offset", set_frame_address<DW_CFA_def_cfa_offset, 0, false>},
    {".cfi_adjust_cfa_offset", set_frame_address<DW_CFA_def_cfa_offset, 0, true>},
    {".cfi_def_cfa_register", add_plain_rule<DW_CFA_def_cfa_register, 1>},
    {".cfi_offset", save_register<false>},
    {".cfi_rel_offset", save_register<true>},
    {".cfi_register", add_plain_rule<DW_CFA_register, 2>},
    {".cfi_restore", add_plain_rule<DW_CFA_restore_extended, 1>},
    {".cfi_undefined", add_plain_rule<DW_CFA_undefined, 1>},
    {".cfi_same_value", add_plain_rule<DW_CFA_same_value, 1>},
    {".cfi_remember_state", add_plain_rule<DW_CFA_remember_state, 0>},
    {".cfi_restore_state", add_plain_rule<DW_CFA_restore_state, 0>},
    {".cfi_escape", add_rule_bytes},
};

}  // namespace

std::span<const Directive> debug_directives() { return kDebugDirectives; }

}  // namespace gcn::as
