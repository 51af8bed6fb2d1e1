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
void define_macro(Session& session) {
  std::string name;
  MacroParameters parameters;
  const bool is_sound = session.reporter.attempt([&] {
    name = session.parser.name();
    if (session.macros.by_name.contains(name)) {
      fail(session.parser.last(), "the macro '{}' is already defined; '.purgem {}' removes it", name, name);
    }
    session.parser.accept(',');
    parameters = MacroParameters::parse(session.parser.rest());
  });
  const std::optional<Block> block = read_block_of(session, {kMacroOpeners, kMacroClosers});
  if (!block || !is_sound) return;
  MacroBody body(block->text, parameters.names);
  session.macros.by_name.emplace(name, Macro{std::move(parameters), std::move(body), block->origin});
}

void purge_macro(Session& session) {
  const auto found = session.macros.by_name.find(session.parser.name());
  if (found == session.macros.by_name.end()) fail(session.parser.last(), "there is no such macro");
  session.macros.by_name.erase(found);
}

void exit_macro(Session& session) {
  const std::optional<size_t> depth = session.sources.leave_expansion();
  if (!depth) fail({}, "'.exitm' must be inside a macro or a repetition");
  session.conditions.unwind_to(*depth);
}

struct Repetition {
  std::vector<std::string> parameters;  // None, or one.
  std::vector<std::string> values;      // Of the parameter, for each round.
  size_t rounds = 0;
};

AlternateMode alternate_mode(Session& session) {
  if (!session.macros.alternate) return nullptr;
  return [&session](std::string_view expression) {
    session.parser.start(expression);
    return session.parser.constant();
  };
}

Repetition read_count(Session& session) {
  const int64_t rounds = session.parser.constant("the count", 0, kMaxExpandedLines);
  session.parser.expect_end();
  return {.rounds = static_cast<size_t>(rounds)};
}

Repetition read_values(Session& session) {
  Parser& parser = session.parser;
  Repetition repetition{.parameters = {std::string(parser.name())}};
  if (!parser.at_end()) parser.expect(',');
  for (MacroArguments arguments(parser.rest(), alternate_mode(session)); !arguments.at_end();) {
    MacroArgument argument = arguments.next(false);
    repetition.values.push_back(std::move(argument.text));
    if (!argument.is_empty)
      repetition.rounds = repetition.values.size();  // Empty ones at the end do not count.
  }
  return repetition;
}

Repetition read_characters(Session& session) {
  Repetition repetition = read_values(session);
  if (repetition.rounds > 1)
    fail(session.parser.last(), "'.irpc' takes one word; put it in quotes if it has blanks");
  for (const std::string& word : std::exchange(repetition.values, {})) {
    for (const char c : word) repetition.values.emplace_back(1, c);
  }
  repetition.rounds = repetition.values.size();
  return repetition;
}

template <Repetition (*Read)(Session&)>
void repeat(Session& session) {
  Repetition repetition;
  session.reporter.attempt([&] { repetition = Read(session); });
  const std::optional<Block> block = read_block_of(session, {kRepetitionOpeners, kRepetitionClosers});
  if (!block || block->text.empty()) return;
  MacroBody body(block->text, repetition.parameters);
  auto next_round = [&session, body = std::move(body), plan = std::move(repetition),
                     round = size_t{0}](std::string& text) mutable {
    if (round == plan.rounds) return false;
    body.expand(std::span(plan.values).subspan(plan.values.empty() ? 0 : round), session.macros.total_calls,
                round, session.macros.alternate, text);
    ++round;
    return true;
  };
  session.sources.push({Expansion::Kind::repetition, "a repetition", block->origin,
                        session.conditions.depth(), std::move(next_round)});
}

constexpr Directive kMacroDirectives[] = {
    {".macro", define_macro},
    {".endm", [](Session&) { fail({}, "there is no '.macro' for this to end"); }},
    {".endmacro", [](Session&) { fail({}, "there is no '.macro' for this to end"); }},
    {".exitm", exit_macro},
    {".purgem", purge_macro},
    {".altmacro", [](Session& session) { session.macros.alternate = true; }},
    {".noaltmacro", [](Session& session) { session.macros.alternate = false; }},
    {".rept", repeat<read_count>},
    {".rep", repeat<read_count>},
    {".irp", repeat<read_values>},
    {".irpc", repeat<read_characters>},
    {".endr", [](Session&) { fail({}, "there is no '.rept', '.irp' or '.irpc' for this to end"); }},
};

}  // namespace

std::optional<Block> read_block_of(Session& session, const BlockSyntax& syntax) {
  const SourceLine start = session.sources.position();
  session.parser.start("\n");
  std::optional<Block> block = read_block(session.sources, syntax);
  if (!block) {
    session.reporter.error(session.sources.locate(start, 1),
                           fmt::format("this has no '{}'", syntax.closers[0]));
  }
  return block;
}

void call_macro(Session& session, std::string_view name, Macro& macro) {
  std::string expansion;
  macro.body.expand(macro.parameters.bind(name, session.parser.rest(), alternate_mode(session)),
                    session.macros.total_calls, macro.calls, session.macros.alternate, expansion);
  ++session.macros.total_calls;
  ++macro.calls;
  auto only_round = [expansion = std::move(expansion)](std::string& text) mutable {
    text = std::exchange(expansion, {});
    return !text.empty();
  };
  session.sources.push(
      {Expansion::Kind::macro, name, macro.origin, session.conditions.depth(), std::move(only_round)});
}

std::span<const Directive> macro_directives() { return kMacroDirectives; }

}  // namespace gcn::as
