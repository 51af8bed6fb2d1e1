#include "asm/assembler.hpp"

#include <algorithm>
#include <functional>
#include <memory>

#include "asm/directives/directive.hpp"
#include "asm/emit/output.hpp"
#include "asm/preprocessor.hpp"
#include "asm/source/limits.hpp"
#include "asm/statements.hpp"
#include "isa/support/error.hpp"

namespace gcn::as {
namespace {

void define_from_command_line(Pass& pass, const std::string& definition) {
  const std::string line = definition + (definition.find('=') == std::string::npos ? "=1\n" : "\n");
  try {
    pass.parser.start(line);
    const Head head = pass.parser.head();
    if (head.kind != Head::Kind::assignment) fail({}, "expected NAME=VALUE");
    assign_symbol(pass, head.name);
  } catch (const SourceError& error) {
    throw InputError(fmt::format("-D {}: {}", definition, error.text));
  }
}

Foresight hindsight(Pass& pass) {
  Foresight known{pass.target_came_late ? pass.target.target : pass.foresight.target,
                  pass.foresight.user_names};
  for (const std::string& name : pass.parser.capital_registers()) {
    if (pass.symbols.is_defined(name)) known.user_names.insert(name);
  }
  for (const Deferred& size : pass.guessed_sizes) {
    std::optional<int64_t>& value = known.sizes.emplace_back();
    pass.reporter.attempt(size.location, [&] { value = pass.symbols.number(size.term); });
  }
  return known;
}

void write_debug_sections(Pass& pass) {
  pass.frames.write();
  pass.name_scopes.write(pass.sections, pass.fixups);
  if (!pass.stated_lines.files().empty()) {
    pass.stated_lines.write();
  } else if (pass.source_lines.has_rows()) {
    for (uint32_t file = 0; file < pass.sources.file_count(); ++file) {
      pass.source_lines.files()[file + 1].name = pass.sources.file_name(file);
    }
    pass.source_lines.write_unit(pass.source_lines.write());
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

void settle_symbols(Pass& pass) {
  for (const Deferred& size : pass.symbol_sizes) {
    pass.reporter.attempt(size.location, [&] { size.symbol->size = pass.symbols.number(size.term); });
  }
  for (Symbol& symbol : pass.symbols.all()) {
    if (symbol.state == Symbol::State::formula && !symbol.is_temporary())
      settle_formula(pass.symbols, symbol);
  }
}

// As in `.long .debug_abbrev`, a section's name stands for its start.
void name_section_starts(Pass& pass) {
  for (SectionId id = 0; id < pass.sections.count(); ++id) {
    const Symbol* symbol = pass.symbols.find(pass.sections[id].name);
    if (symbol == nullptr || symbol->is_defined()) continue;
    pass.symbols.define_label(symbol->name, {id, 0}).is_unlisted = true;
  }
}

bool puts_code_first(Pass& pass) {
  const Symbol* hint = pass.symbols.find(std::string(kAddressHintPrefix) + ".text");
  return hint != nullptr && hint->state == Symbol::State::constant
             ? hint->value == 0
             : pass.kernels.empty() && pass.headers.empty();
}

// Words before the first mnemonic are instructions too, unless a label makes them a table or they are
// padding.
Position start_of_code(Pass& pass) {
  Position start = pass.first_instruction.value_or(Position{});
  const auto names_a_table = [&start](const Symbol& symbol) {
    return symbol.is_label() && symbol.name != "." && symbol.section == start.section &&
           symbol.value < start.offset;
  };
  if (start.offset == 0 || std::ranges::any_of(pass.symbols.all(), names_a_table)) return start;
  const auto first = pass.sections[start.section].bytes.begin();
  const auto padding = std::find_if(first, first + start.offset, std::identity()) - first;
  if (padding < start.offset) start.offset = padding / 4 * 4;
  return start;
}

void join_subsections(Pass& pass) {
  const std::optional<SectionMoves> moves = pass.sections.join_subsections();
  if (!moves) return;
  for (Symbol& symbol : pass.symbols.all()) {
    if (!symbol.is_label()) continue;
    const Position place = (*moves)({symbol.section, static_cast<uint32_t>(symbol.value)});
    symbol.section = place.section;
    symbol.value = place.offset;
  }
  pass.fixups.move(*moves);
  pass.encodings.move(*moves);
  if (pass.first_instruction) pass.first_instruction = (*moves)(*pass.first_instruction);
}

void write_output(Pass& pass, std::vector<Relocation> relocations, Assembly& assembly) {
  const Position start = start_of_code(pass);
  assembly.code_begin = start.offset;
  assembly.code_end = pass.sections[start.section].bytes.size();
  Module module{pass.sections, pass.symbols,   pass.reporter,   std::move(relocations),
                pass.target,   pass.version(), pass.source_name};
  if (pass.options.format == OutputFormat::hsaco) {
    LinkedObject linked = write_loadable(module, puts_code_first(pass));
    assembly.bytes = std::move(linked.bytes);
    assembly.code_begin += linked.section_addresses[start.section];
    assembly.code_end += linked.section_addresses[start.section];
  } else {
    assembly.bytes = pass.options.format == OutputFormat::obj ? write_relocatable(module) : write_raw(module);
  }
}

void finish(Pass& pass, Assembly& assembly) {
  const Options& options = pass.options;
  check_target(pass);
  check_kernel_headers(pass);
  write_debug_sections(pass);
  name_section_starts(pass);
  join_subsections(pass);
  pass.kernels.finish(pass.registers, pass.target);
  pass.metadata.finish(pass.kernels, pass.target, pass.version());
  settle_symbols(pass);
  std::vector<Relocation> relocations = pass.fixups.resolve(options.format == OutputFormat::obj);
  if (options.show_encoding) {
    pass.encodings.show(*pass.target.target, pass.sections, relocations, options.show_encoding);
  }
  write_output(pass, std::move(relocations), assembly);
}

Assembly conclude(Pass& pass, bool is_complete) {
  const NextFree registers = pass.registers.total();
  Assembly assembly{.target = pass.target.target,
                    .lds_variables = pass.kernels.lds_variables(),
                    .files_read = {pass.files_read.begin(), pass.files_read.end()},
                    .next_free_vgpr = registers.vgpr,
                    .next_free_sgpr = registers.sgpr,
                    .next_free_agpr = registers.agpr,
                    .lds_size = pass.kernels.unclaimed_lds_size()};
  if (pass.options.print && !pass.printed.empty()) {
    pass.printed.pop_back();
    pass.options.print(pass.printed);
  }
  if (is_complete) pass.reporter.attempt(Location(), [&] { finish(pass, assembly); });
  if (pass.reporter.has_errors()) assembly.bytes = {};
  assembly.diagnostics = pass.reporter.take();
  return assembly;
}

void define_all(Pass& pass) {
  for (const std::string& definition : pass.options.definitions) define_from_command_line(pass, definition);
}

// Returns false if the preprocessor found errors.
bool open_preprocessed(Pass& pass, std::string_view source, std::string_view file_name) {
  Preprocessed result = preprocess(source, file_name, *pass.target.target, pass.options);
  pass.preprocessed = std::move(result.text);
  pass.files_read.insert(result.files_read.begin(), result.files_read.end());
  pass.sources.push_preprocessed(file_name, source, pass.preprocessed);
  for (Diagnostic& diagnostic : result.diagnostics) pass.reporter.add(std::move(diagnostic));
  return !pass.reporter.has_errors();
}

Assembly run_passes(const Options& options, const std::function<bool(Pass&)>& open_source) {
  Foresight foresight;
  for (size_t passes = 1;; ++passes) {
    const auto pass = std::make_unique<Pass>(options, foresight);
    if (!open_source(*pass) || !read_statements(*pass)) return conclude(*pass, false);
    Foresight known = hindsight(*pass);
    if (known == foresight) return conclude(*pass, true);
    if (passes == kMaxPasses) {
      pass->reporter.error(pass->guessed_sizes.empty() ? Location() : pass->guessed_sizes[0].location,
                           "sizes that depend on later labels keep changing; does one depend on itself?");
      return conclude(*pass, false);
    }
    foresight = std::move(known);
  }
}

}  // namespace

Assembly assemble(std::string_view source, std::string_view file_name, const Options& options) {
  return run_passes(options, [&](Pass& pass) {
    if (wants_preprocessor(file_name)) return open_preprocessed(pass, source, file_name);
    define_all(pass);
    pass.sources.push_text(file_name, source);
    return true;
  });
}

Assembly assemble_file(const std::filesystem::path& path, const Options& options) {
  const auto open_file = [&](Pass& pass) {
    define_all(pass);
    pass.sources.push_file(path);
    return true;
  };
  std::error_code unreadable;
  const bool is_streamed =
      path != "-" && std::filesystem::is_regular_file(path, unreadable) && !wants_preprocessor(path);
  Assembly assembly = is_streamed
                          ? run_passes(options, open_file)
                          : assemble(read_text(path), path == "-" ? "<stdin>" : path.string(), options);
  assembly.files_read.push_back(path);
  return assembly;
}

}  // namespace gcn::as
