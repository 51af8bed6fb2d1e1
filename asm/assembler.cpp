#include "asm/assembler.hpp"

#include <algorithm>
#include <functional>
#include <memory>

#include "asm/directives/directive.hpp"
#include "asm/emit/output.hpp"
#include "asm/source/limits.hpp"
#include "asm/statements.hpp"
#include "isa/support/error.hpp"

namespace gcn::as {
namespace {

void define_from_command_line(Session& session, const std::string& definition) {
  const std::string line = definition + (definition.find('=') == std::string::npos ? "=1\n" : "\n");
  try {
    session.parser.start(line);
    const Head head = session.parser.head();
    if (head.kind != Head::Kind::assignment) fail({}, "expected NAME=VALUE");
    assign_symbol(session, head.name);
  } catch (const SourceError& error) {
    throw InputError(fmt::format("-D {}: {}", definition, error.text));
  }
}

Foresight hindsight(Session& session) {
  Foresight known{session.target_came_late ? session.target.target : session.foresight.target,
                  session.foresight.user_names};
  for (const std::string& name : session.parser.capital_registers()) {
    if (session.symbols.is_defined(name)) known.user_names.insert(name);
  }
  for (const Deferred& size : session.guessed_sizes) {
    std::optional<int64_t>& value = known.sizes.emplace_back();
    session.reporter.attempt(size.location, [&] { value = session.symbols.number(size.term); });
  }
  return known;
}

void write_debug_sections(Session& session) {
  session.frames.write();
  if (!session.stated_lines.files().empty()) {
    session.stated_lines.write();
  } else if (session.source_lines.has_rows()) {
    for (uint32_t file = 0; file < session.sources.file_count(); ++file) {
      session.source_lines.files()[file + 1].name = session.sources.file_name(file);
    }
    session.source_lines.write_unit(session.source_lines.write());
  }
}

// An object file has no formulas: each becomes the number or the label that it stands for.
void settle_formula(SymbolTable& symbols, Symbol& symbol) {
  const Value value = symbols.evaluate(symbol.reference);
  if (value.is_constant()) {
    symbol.state = Symbol::State::constant;
    symbol.value = value.constant;
  } else if (value.is_linear && !value.subtracted && value.variant == Variant::none &&
             value.added->is_label()) {
    symbol.state = Symbol::State::label;
    symbol.section = value.added->section;
    symbol.value = apply_operator(Operator::add, value.added->value, value.constant);
    if (symbol.type == STT_NOTYPE) symbol.type = value.added->type;
    if (symbol.size == 0) symbol.size = value.added->size;
  }
}

void settle_symbols(Session& session) {
  for (const Deferred& size : session.symbol_sizes) {
    session.reporter.attempt(size.location, [&] { size.symbol->size = session.symbols.number(size.term); });
  }
  for (Symbol& symbol : session.symbols.all()) {
    if (symbol.state == Symbol::State::formula && !symbol.is_temporary())
      settle_formula(session.symbols, symbol);
  }
}

// As in `.long .debug_abbrev`, a section's name stands for its start.
void name_section_starts(Session& session) {
  for (SectionId id = 0; id < session.sections.count(); ++id) {
    const Symbol* symbol = session.symbols.find(session.sections[id].name);
    if (symbol == nullptr || symbol->is_defined()) continue;
    session.symbols.define_label(symbol->name, {id, 0}).is_unlisted = true;
  }
}

bool puts_code_first(Session& session) {
  const Symbol* hint = session.symbols.find(std::string(kAddressHintPrefix) + ".text");
  return hint != nullptr && hint->state == Symbol::State::constant ? hint->value == 0
                                                                   : session.kernels.empty();
}

// Words before the first mnemonic are instructions too, unless a label makes them a table or they are
// padding.
Position start_of_code(Session& session) {
  Position start = session.first_instruction.value_or(Position{});
  const auto names_a_table = [&start](const Symbol& symbol) {
    return symbol.is_label() && symbol.name != "." && symbol.section == start.section &&
           symbol.value < start.offset;
  };
  if (start.offset == 0 || std::ranges::any_of(session.symbols.all(), names_a_table)) return start;
  const auto first = session.sections[start.section].bytes.begin();
  const auto padding = std::find_if(first, first + start.offset, std::identity()) - first;
  if (padding < start.offset) start.offset = padding / 4 * 4;
  return start;
}

void join_subsections(Session& session) {
  const std::optional<SectionMoves> moves = session.sections.join_subsections();
  if (!moves) return;
  for (Symbol& symbol : session.symbols.all()) {
    if (!symbol.is_label()) continue;
    const Position place = (*moves)({symbol.section, static_cast<uint32_t>(symbol.value)});
    symbol.section = place.section;
    symbol.value = place.offset;
  }
  session.fixups.move(*moves);
  session.encodings.move(*moves);
  if (session.first_instruction) session.first_instruction = (*moves)(*session.first_instruction);
}

void write_output(Session& session, std::vector<Relocation> relocations, Assembly& assembly) {
  const Position start = start_of_code(session);
  assembly.code_begin = start.offset;
  assembly.code_end = session.sections[start.section].bytes.size();
  Module module{session.sections, session.symbols, session.reporter,   std::move(relocations),
                session.target,   session.version, session.source_name};
  if (session.options.format == OutputFormat::hsaco) {
    LinkedObject linked = write_loadable(module, puts_code_first(session));
    assembly.bytes = std::move(linked.bytes);
    assembly.code_begin += linked.section_addresses[start.section];
    assembly.code_end += linked.section_addresses[start.section];
  } else {
    assembly.bytes =
        session.options.format == OutputFormat::obj ? write_relocatable(module) : write_raw(module);
  }
}

void finish(Session& session, Assembly& assembly) {
  const Options& options = session.options;
  write_debug_sections(session);
  name_section_starts(session);
  join_subsections(session);
  session.kernels.finish(session.registers, session.target);
  settle_symbols(session);
  std::vector<Relocation> relocations = session.fixups.resolve(options.format == OutputFormat::obj);
  if (options.show_encoding) {
    session.encodings.show(*session.target.target, session.sections, relocations, options.show_encoding);
  }
  write_output(session, std::move(relocations), assembly);
}

Assembly conclude(Session& session, bool is_complete) {
  const NextFree registers = session.registers.total();
  Assembly assembly{.target = session.target.target,
                    .lds_variables = session.kernels.lds_variables(),
                    .next_free_vgpr = registers.vgpr,
                    .next_free_sgpr = registers.sgpr,
                    .lds_size = session.kernels.unclaimed_lds_size()};
  if (session.options.print && !session.printed.empty()) {
    session.printed.pop_back();
    session.options.print(session.printed);
  }
  if (is_complete) session.reporter.attempt(Location(), [&] { finish(session, assembly); });
  if (session.reporter.has_errors()) assembly.bytes = {};
  assembly.diagnostics = session.reporter.take();
  return assembly;
}

Assembly run_passes(const Options& options, const std::function<void(SourceStack&)>& open_source) {
  Foresight foresight;
  for (size_t pass = 1;; ++pass) {
    const auto session = std::make_unique<Session>(options, foresight);
    for (const std::string& definition : options.definitions) define_from_command_line(*session, definition);
    open_source(session->sources);
    if (!read_statements(*session)) return conclude(*session, false);
    Foresight known = hindsight(*session);
    if (known == foresight) return conclude(*session, true);
    if (pass == kMaxPasses) {
      session->reporter.error(
          session->guessed_sizes.empty() ? Location() : session->guessed_sizes[0].location,
          "sizes that depend on later labels keep changing; does one depend on itself?");
      return conclude(*session, false);
    }
    foresight = std::move(known);
  }
}

}  // namespace

Assembly assemble(std::string_view source, std::string_view file_name, const Options& options) {
  return run_passes(options, [&](SourceStack& sources) { sources.push_text(file_name, source); });
}

Assembly assemble_file(const std::filesystem::path& path, const Options& options) {
  std::error_code unreadable;
  if (path == "-" || !std::filesystem::is_regular_file(path, unreadable)) {
    return assemble(read_text(path), path == "-" ? "<stdin>" : path.string(), options);
  }
  return run_passes(options, [&](SourceStack& sources) { sources.push_file(path); });
}

}  // namespace gcn::as
