#include "asm/statements.hpp"

#include <cstdlib>
#include <cstring>
#include <utility>

#include "asm/directives/directive.hpp"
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

void suggest_macro(const Session& session, const Statement& statement, MatchMessage& error) {
  if (!error.text.starts_with("unknown instruction") || error.text.ends_with('?')) return;
  std::vector<std::string_view> names;
  for (const auto& macro : session.macros.by_name) names.push_back(macro.first);
  error.text += did_you_mean(statement.mnemonic_text, names);
}

bool match(Session& session, std::string_view mnemonic, std::span<Operand> operands,
           EncodedInstruction& encoded) {
  std::string lower;
  if (has_capitals(mnemonic)) lower = to_lower(mnemonic);
  const Statement statement{lower.empty() ? mnemonic : lower, operands, mnemonic};
  std::vector<MatchMessage>& messages = session.match_messages;
  bool matched = false;
  do {
    messages.clear();
    matched = match_instruction(statement, *session.target.target, encoded, messages);
  } while (!matched && fold_distances(operands));
  if (!matched) suggest_macro(session, statement, messages.front());
  for (MatchMessage& message : messages) {
    session.reporter.report(message.severity, message.where, std::move(message.text));
  }
  return matched;
}

void emit_instruction(Session& session, std::string_view mnemonic) {
  const Position start = session.sections.here();
  if (!session.first_instruction) session.first_instruction = start;
  const std::span<Operand> operands = session.parser.operands();
  EncodedInstruction encoded{};
  if (!match(session, mnemonic, operands, encoded)) return;
  if (session.open_kernel)
    fail(mnemonic, "an instruction cannot be inside '.amdhsa_kernel'; end the block first");
  if (start.offset % 4 != 0 && !std::exchange(session.warned_of_misalignment, true)) {
    session.reporter.warning(
        mnemonic, "this is not on a 4-byte boundary, so it cannot run; put '.p2align 2' before it");
  }
  session.add_line_rows(mnemonic);
  session.registers.count(operands);

  const uint8_t size = 4 * encoded.word_count;
  std::memcpy(session.sections.grow(size), encoded.words.data(), size);
  const bool is_branch = encoded.fixup == OperandFixup::branch;
  std::string_view symbolic_text;
  if (encoded.fixup != OperandFixup::none) {
    symbolic_text = encoded.unresolved->text;
    session.fixups.add({encoded.unresolved->expression,
                        {start.section, is_branch ? start.offset : start.offset + size - 4},
                        session.here(symbolic_text),
                        is_branch ? Fixup::Kind::branch : Fixup::Kind::literal,
                        static_cast<uint8_t>(is_branch ? 2 : 4)});
  }
  if (session.options.show_encoding)
    session.encodings.add({start, size, is_branch, std::string(symbolic_text)});
}

void define_label(Session& session, const Head& head) {
  const Position here = session.sections.here();
  if (head.kind == Head::Kind::local_label) {
    return session.symbols.define_local_label(std::strtoll(head.name.data(), nullptr, 10), here);
  }
  const Symbol& label = session.symbols.define_label(head.name, here);
  if (!label.is_temporary() && session.sections.current().is_code()) session.registers.start_stretch(label);
}

void run_named_statement(Session& session, std::string_view name) {
  if (const auto macro = session.macros.by_name.find(name); macro != session.macros.by_name.end()) {
    return call_macro(session, name, macro->second);
  }
  if (!name.starts_with('.')) return emit_instruction(session, name);
  if (const Directive* directive = find_directive(name)) {
    directive->run(session);
  } else if (equals_ignoring_case(name.substr(0, kSettingPrefix.size()), kSettingPrefix)) {
    set_in_kernel(session, name);
  } else {
    fail_unknown_directive(name);
  }
  session.parser.expect_end();
}

void skip_statement(Session& session) {
  Head head = session.parser.head();
  while (head.is_label()) head = session.parser.head();
  if (head.kind != Head::Kind::word || !head.name.starts_with('.')) return;
  const Directive* directive = find_directive(head.name);
  if (directive != nullptr && directive->runs_when_skipping) directive->run(session);
}

void require_zeros(Sections& sections, Position start) {
  if (start.section != sections.here().section) return;
  const std::vector<uint8_t>& bytes = sections.current().bytes;
  if (std::any_of(bytes.begin() + start.offset, bytes.end(), std::identity())) sections.fail_not_zero();
}

void run_statement(Session& session) {
  Head head = session.parser.head();
  for (; head.is_label(); head = session.parser.head()) define_label(session, head);
  if (head.kind == Head::Kind::word) {
    const Position start = session.sections.here();
    run_named_statement(session, head.name);
    if (session.sections.current().type == SHT_NOBITS) require_zeros(session.sections, start);
    return;
  }
  if (head.kind == Head::Kind::assignment) return assign_symbol(session, head.name);
  if (head.kind == Head::Kind::other) {
    if (head.name[0] == '\0') give_up("this is not a text file");
    const char* stray = head.name.data();
    if (static_cast<unsigned char>(*stray) >= 0x80)
      scan_token(stray);  // It says what is wrong with the character.
    fail(head.name, "expected an instruction, a directive or a label");
  }
}

void report_open_blocks(Session& session) {
  if (session.conditions.depth() > 0) {
    session.reporter.error(session.sources.locate(session.conditions.innermost_start(), 1),
                           "this has no '.endif'");
  }
  if (session.open_kernel) {
    session.reporter.error(session.open_kernel->draft.location, "this has no '.end_amdhsa_kernel'");
  }
  if (session.frames.is_open())
    session.reporter.error(Location(), "the last '.cfi_startproc' has no '.cfi_endproc'");
}

}  // namespace

bool read_statements(Session& session) {
  try {
    while (session.sources.next_line()) {
      session.parser.start(session.sources.line());
      session.reporter.attempt(
          [&] { session.conditions.is_skipping() ? skip_statement(session) : run_statement(session); });
      if (session.reporter.is_full()) return false;
    }
  } catch (const SourceError& error) {
    session.reporter.error(error.where, error.text);
    return false;
  }
  if (!session.sources.is_stopped()) report_open_blocks(session);
  return true;
}

}  // namespace gcn::as
