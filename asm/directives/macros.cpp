#include <utility>

#include "asm/directives/directive.hpp"
#include "asm/source/limits.hpp"

namespace gcn::as {
namespace {

constexpr std::string_view kMacroOpeners[] = {".macro"};
constexpr std::string_view kMacroClosers[] = {".endm", ".endmacro"};
constexpr std::string_view kRepetitionOpeners[] = {".rept", ".rep", ".irp", ".irpc"};
constexpr std::string_view kRepetitionClosers[] = {".endr"};

// Here and below, the body is read even after a bad first line, or each of its lines would be an error.
void define_macro(Pass& pass) {
  std::string name;
  MacroParameters parameters;
  const bool is_sound = pass.reporter.attempt([&] {
    name = pass.parser.name();
    if (pass.macros.by_name.contains(name)) {
      fail(pass.parser.last(), "the macro '{}' is already defined; '.purgem {}' removes it", name, name);
    }
    pass.parser.accept(',');
    parameters = MacroParameters::parse(pass.parser.rest());
  });
  const std::optional<Block> block = read_block_of(pass, {kMacroOpeners, kMacroClosers});
  if (!block || !is_sound) return;
  MacroBody body(block->text, parameters.names);
  pass.macros.by_name.emplace(name, Macro{std::move(parameters), std::move(body), block->origin});
}

void purge_macro(Pass& pass) {
  const auto found = pass.macros.by_name.find(pass.parser.name());
  if (found == pass.macros.by_name.end()) fail(pass.parser.last(), "there is no such macro");
  pass.macros.by_name.erase(found);
}

void exit_macro(Pass& pass) {
  const std::optional<size_t> depth = pass.sources.leave_expansion();
  if (!depth) fail({}, "'.exitm' must be inside a macro or a repetition");
  pass.conditions.unwind_to(*depth);
}

struct Repetition {
  std::vector<std::string> parameters;  // None, or one.
  std::vector<std::string> values;      // Of the parameter, for each round.
  size_t rounds = 0;
};

AlternateMode alternate_mode(Pass& pass) {
  if (!pass.macros.alternate) return nullptr;
  return [&pass](std::string_view expression) {
    pass.parser.start(expression);
    return pass.parser.constant();
  };
}

Repetition read_count(Pass& pass) {
  const int64_t rounds = pass.parser.constant("the count", 0, kMaxExpandedLines);
  pass.parser.expect_end();
  return {.rounds = static_cast<size_t>(rounds)};
}

Repetition read_values(Pass& pass) {
  Parser& parser = pass.parser;
  Repetition repetition{.parameters = {std::string(parser.name())}};
  if (!parser.at_end()) parser.expect(',');
  for (MacroArguments arguments(parser.rest(), alternate_mode(pass)); !arguments.at_end();) {
    MacroArgument argument = arguments.next(false);
    repetition.values.push_back(std::move(argument.text));
    if (!argument.is_empty)
      repetition.rounds = repetition.values.size();  // Empty ones at the end do not count.
  }
  return repetition;
}

Repetition read_characters(Pass& pass) {
  Repetition repetition = read_values(pass);
  if (repetition.rounds > 1)
    fail(pass.parser.last(), "'.irpc' takes one word; put it in quotes if it has blanks");
  for (const std::string& word : std::exchange(repetition.values, {})) {
    for (const char c : word) repetition.values.emplace_back(1, c);
  }
  repetition.rounds = repetition.values.size();
  return repetition;
}

template <Repetition (*Read)(Pass&)>
void repeat(Pass& pass) {
  Repetition repetition;
  pass.reporter.attempt([&] { repetition = Read(pass); });
  const std::optional<Block> block = read_block_of(pass, {kRepetitionOpeners, kRepetitionClosers});
  if (!block || block->text.empty()) return;
  MacroBody body(block->text, repetition.parameters);
  auto next_round = [&pass, body = std::move(body), plan = std::move(repetition),
                     round = size_t{0}](std::string& text) mutable {
    if (round == plan.rounds) return false;
    body.expand(std::span(plan.values).subspan(plan.values.empty() ? 0 : round), pass.macros.total_calls,
                round, pass.macros.alternate, text);
    ++round;
    return true;
  };
  pass.sources.push({Expansion::Kind::repetition, "a repetition", block->origin, pass.conditions.depth(),
                     std::move(next_round)});
}

constexpr Directive kMacroDirectives[] = {
    {".macro", define_macro},
    {".endm", [](Pass&) { fail({}, "there is no '.macro' for this to end"); }},
    {".endmacro", [](Pass&) { fail({}, "there is no '.macro' for this to end"); }},
    {".exitm", exit_macro},
    {".purgem", purge_macro},
    {".altmacro", [](Pass& pass) { pass.macros.alternate = true; }},
    {".noaltmacro", [](Pass& pass) { pass.macros.alternate = false; }},
    {".rept", repeat<read_count>},
    {".rep", repeat<read_count>},
    {".irp", repeat<read_values>},
    {".irpc", repeat<read_characters>},
    {".endr", [](Pass&) { fail({}, "there is no '.rept', '.irp' or '.irpc' for this to end"); }},
};

}  // namespace

std::optional<Block> read_block_of(Pass& pass, const BlockSyntax& syntax) {
  const SourceLine start = pass.sources.position();
  pass.parser.start("\n");
  std::optional<Block> block = read_block(pass.sources, syntax);
  if (!block) {
    pass.reporter.error(pass.sources.locate(start, 1), fmt::format("this has no '{}'", syntax.closers[0]));
  }
  return block;
}

void call_macro(Pass& pass, std::string_view name, Macro& macro) {
  std::string expansion;
  macro.body.expand(macro.parameters.bind(name, pass.parser.rest(), alternate_mode(pass)),
                    pass.macros.total_calls, macro.calls, pass.macros.alternate, expansion);
  ++pass.macros.total_calls;
  ++macro.calls;
  auto only_round = [expansion = std::move(expansion)](std::string& text) mutable {
    text = std::exchange(expansion, {});
    return !text.empty();
  };
  pass.sources.push(
      {Expansion::Kind::macro, name, macro.origin, pass.conditions.depth(), std::move(only_round)});
}

std::span<const Directive> macro_directives() { return kMacroDirectives; }

}  // namespace gcn::as
