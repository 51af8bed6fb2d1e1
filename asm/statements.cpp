#include "asm/statements.hpp"

#include <cstdlib>
#include <cstring>
#include <utility>

#include "asm/directives/directive.hpp"
#include "asm/emit/unused_bit.hpp"
#include "asm/older_spellings.hpp"
#include "asm/source/foreign_lines.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

// For fields that take no literal, as in `s_movk_i32 s0, end - start`. Returns whether there were any.
bool fold_distances(std::span<Operand> operands) {
  bool folded = false;
  for (Operand& operand : operands) {
    if (operand.kind != Operand::Kind::symbolic || operand.expression->kind != Expression::Kind::constant)
      continue;
    operand.kind = Operand::Kind::integer;
    operand.value = operand.expression->constant;
    folded = true;
  }
  return folded;
}

void suggest_macro(const Pass& pass, const Statement& statement, MatchMessage& error) {
  if (!error.text.starts_with("unknown instruction") || error.text.ends_with('?')) return;
  std::vector<std::string_view> names;
  for (const auto& macro : pass.macros.by_name) names.push_back(macro.first);
  error.text += did_you_mean(statement.mnemonic_text, names);
}

// `encoded` may point into `respelling`.
bool match_older_spelling(Pass& pass, const Statement& statement, EncodedInstruction& encoded,
                          std::unique_ptr<Respelling>& respelling) {
  respelling = respell(statement, *pass.target.target, pass.symbols);
  if (!respelling) return false;
  std::vector<MatchMessage> messages;
  const Statement today{respelling->mnemonic, respelling->operands, statement.mnemonic_text};
  if (!match_instruction(today, *pass.target.target, encoded, messages)) return false;
  pass.reporter.warning(respelling->where, "this is an older spelling; " + respelling->advice);
  pass.match_messages = std::move(messages);
  return true;
}

bool match(Pass& pass, std::string_view mnemonic, std::span<Operand> operands, EncodedInstruction& encoded,
           std::unique_ptr<Respelling>& respelling) {
  std::string lower;
  if (has_capitals(mnemonic)) lower = to_lower(mnemonic);
  const Statement statement{lower.empty() ? mnemonic : lower, operands, mnemonic};
  std::vector<MatchMessage>& messages = pass.match_messages;
  bool matched = false;
  do {
    messages.clear();
    matched = match_instruction(statement, *pass.target.target, encoded, messages);
  } while (!matched && fold_distances(operands));
  matched = matched || match_older_spelling(pass, statement, encoded, respelling);
  if (!matched) suggest_macro(pass, statement, messages.front());
  for (MatchMessage& message : messages) {
    pass.reporter.report(message.severity, message.where, std::move(message.text));
  }
  return matched;
}

void clear_unused_bit_if_asked(Pass& pass, EncodedInstruction& encoded) {
  const Symbol* wanted = pass.symbols.find(kUnusedBitSymbol);
  if (wanted == nullptr || wanted->state != Symbol::State::constant || wanted->value != 0) return;
  const std::optional<isa::Instruction> instruction = isa::decode(*pass.target.target, encoded.words);
  if (instruction && has_unused_bit(*instruction)) encoded.words[0] &= ~kUnusedBit;
}

void emit_instruction(Pass& pass, std::string_view mnemonic) {
  const Position start = pass.sections.here();
  if (!pass.first_instruction) pass.first_instruction = start;
  const std::span<Operand> operands = pass.parser.operands();
  EncodedInstruction encoded{};
  std::unique_ptr<Respelling> respelling;
  if (!match(pass, mnemonic, operands, encoded, respelling)) return;
  if (is_packed_encoding(encoded.words[0])) clear_unused_bit_if_asked(pass, encoded);
  if (pass.open_header)
    fail(mnemonic, "an instruction cannot be inside '.amd_kernel_code_t'; end the block first");
  if (pass.open_kernel)
    fail(mnemonic, "an instruction cannot be inside '.amdhsa_kernel'; end the block first");
  if (start.offset % 4 != 0 && !std::exchange(pass.warned_of_misalignment, true)) {
    pass.reporter.warning(mnemonic,
                          "this is not on a 4-byte boundary, so it cannot run; put '.p2align 2' before it");
  }
  pass.add_line_rows(mnemonic);
  pass.registers.count(operands);

  const uint8_t size = 4 * encoded.word_count;
  pass.name_scopes.add_instruction(start, size);
  std::memcpy(pass.sections.grow(size), encoded.words.data(), size);
  const bool is_branch = encoded.fixup == OperandFixup::branch;
  std::string_view symbolic_text;
  if (encoded.fixup != OperandFixup::none) {
    symbolic_text = encoded.unresolved->text;
    pass.fixups.add({encoded.unresolved->expression,
                     {start.section, is_branch ? start.offset : start.offset + size - 4},
                     pass.here(symbolic_text),
                     is_branch ? Fixup::Kind::branch : Fixup::Kind::literal,
                     static_cast<uint8_t>(is_branch ? 2 : 4)});
  }
  if (pass.options.show_encoding) pass.encodings.add({start, size, is_branch, std::string(symbolic_text)});
}

void define_label(Pass& pass, const Head& head) {
  const Position here = pass.sections.here();
  if (head.kind == Head::Kind::local_label) {
    return pass.symbols.define_local_label(std::strtoll(head.name.data(), nullptr, 10), here);
  }
  const Symbol& label = pass.symbols.define_label(head.name, here);
  if (!label.is_temporary() && pass.sections.current().is_code()) pass.registers.start_stretch(label);
}

void run_named_statement(Pass& pass, std::string_view name) {
  if (const auto macro = pass.macros.by_name.find(name); macro != pass.macros.by_name.end()) {
    return call_macro(pass, name, macro->second);
  }
  if (!name.starts_with('.')) return emit_instruction(pass, name);
  if (const Directive* directive = find_directive(name)) {
    directive->run(pass);
  } else if (equals_ignoring_case(name.substr(0, kSettingPrefix.size()), kSettingPrefix)) {
    set_in_kernel(pass, name);
  } else {
    fail_unknown_directive(name);
  }
  pass.parser.expect_end();
}

void skip_statement(Pass& pass) {
  Head head = pass.parser.head();
  while (head.is_label()) head = pass.parser.head();
  if (head.kind != Head::Kind::word || !head.name.starts_with('.')) return;
  const Directive* directive = find_directive(head.name);
  if (directive != nullptr && directive->runs_when_skipping) directive->run(pass);
}

void require_zeros(Sections& sections, Position start) {
  if (start.section != sections.here().section) return;
  const std::vector<uint8_t>& bytes = sections.current().bytes;
  if (std::any_of(bytes.begin() + start.offset, bytes.end(), std::identity())) sections.fail_not_zero();
}

// Returns whether the line needs no more reading.
bool take_foreign_line(Pass& pass) {
  const std::string_view line = trim(pass.sources.line());
  if (is_preprocessor_line(line) && !std::exchange(pass.warned_of_preprocessor, true)) {
    pass.reporter.warning(
        line, "this line is a comment here; for the C preprocessor, end the file's name with a capital .S");
  }
  const ObjdumpLine pasted = read_objdump_line(line);
  if (pasted.kind == ObjdumpLine::Kind::gap)
    fail(line, "llvm-objdump left out zeros here; run it with -z, or use gcndis");
  if (pasted.kind == ObjdumpLine::Kind::label) define_label(pass, {Head::Kind::label, pasted.name});
  return pasted.kind != ObjdumpLine::Kind::none;
}

void run_statement(Pass& pass) {
  // Compilers indent nearly all lines with a tab, and those need no second look.
  const std::string_view line = pass.sources.line();
  if ((!line.starts_with('\t') || line.ends_with('.')) && take_foreign_line(pass)) return;
  Head head = pass.parser.head();
  for (; head.is_label(); head = pass.parser.head()) define_label(pass, head);
  if (head.kind == Head::Kind::word) {
    const Position start = pass.sections.here();
    run_named_statement(pass, head.name);
    if (pass.sections.current().type == SHT_NOBITS) require_zeros(pass.sections, start);
    return;
  }
  if (head.kind == Head::Kind::assignment)
    return pass.open_header ? set_in_header(pass, head.name) : assign_symbol(pass, head.name);
  if (head.kind == Head::Kind::other) {
    if (head.name[0] == '\0') give_up("this is not a text file");
    const char* stray = head.name.data();
    if (static_cast<unsigned char>(*stray) >= 0x80)
      scan_token(stray);  // It says what is wrong with the character.
    fail(head.name, "expected an instruction, a directive or a label");
  }
}

void report_open_blocks(Pass& pass) {
  if (pass.conditions.depth() > 0) {
    pass.reporter.error(pass.sources.locate(pass.conditions.innermost_start(), 1), "this has no '.endif'");
  }
  if (pass.open_kernel) {
    pass.reporter.error(pass.open_kernel->draft.location, "this has no '.end_amdhsa_kernel'");
  }
  if (pass.open_header)
    pass.reporter.error(pass.open_header->location, "this has no '.end_amd_kernel_code_t'");
  if (pass.frames.is_open())
    pass.reporter.error(Location(), "the last '.cfi_startproc' has no '.cfi_endproc'");
}

}  // namespace

bool read_statements(Pass& pass) {
  try {
    while (pass.sources.next_line()) {
      pass.parser.start(pass.sources.line());
      pass.reporter.attempt(
          [&] { pass.conditions.is_skipping() ? skip_statement(pass) : run_statement(pass); });
      if (pass.reporter.is_full()) return false;
    }
  } catch (const SourceError& error) {
    pass.reporter.error(error.where, error.text);
    return false;
  }
  if (!pass.sources.is_stopped()) report_open_blocks(pass);
  return true;
}

}  // namespace gcn::as
