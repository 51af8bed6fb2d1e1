// From a typed line to its command; and the commands that are about commands.
#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "emu/debug/error.hpp"
#include "emu/debug/session/registers.hpp"
#include "emu/debug/terminal/commands.hpp"
#include "emu/debug/terminal/instruction_help.hpp"
#include "isa/object/symbol_name.hpp"
#include "isa/support/file.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

using Commands = std::vector<const TerminalCommand*>;

Commands addresses_in(std::span<const TerminalCommand> table, Commands list = {}) {
  for (const TerminalCommand& command : table) list.push_back(&command);
  return list;
}

Commands all_commands() {
  Commands all;
  for (const CommandGroup& group : command_groups()) all = addresses_in(group.commands, std::move(all));
  return all;
}

std::vector<std::string> names_of(const Commands& commands) {
  std::vector<std::string> names;
  for (const TerminalCommand* command : commands) names.emplace_back(command->name());
  return names;
}

/// Takes the first word off the line. `p/x`, `b*16` and `p$1` need no space after it.
std::string cut_command_word(std::string_view& line) {
  line = trim(line);
  size_t end = 0;
  while (end < line.size() && (std::isalnum(static_cast<unsigned char>(line[end])) != 0 || line[end] == '-'))
    ++end;
  if (end == 0) end = std::min(line.find(' '), line.size());
  std::string word = to_lower(line.substr(0, end));
  line = trim(line.substr(end));
  return word;
}

/// As in gdb: a name, a short form, or the start of just one name.
const TerminalCommand& find_command(const Commands& commands, const std::string& word,
                                    std::string_view what) {
  Commands started;
  for (const TerminalCommand* command : commands) {
    const std::vector<std::string_view> names = split(command->names, ' ');
    if (std::ranges::count(names, word) != 0) return *command;
    if (std::ranges::any_of(names, [&](std::string_view name) { return name.starts_with(word); }))
      started.push_back(command);
  }
  if (started.size() == 1) return *started.front();
  if (!started.empty()) throw Error("'{}' is ambiguous: {}", word, fmt::join(names_of(started), ", "));
  const std::string hint = did_you_mean(word, names_of(commands));
  throw Error("there is no {} '{}'{}", what, word, hint.empty() ? "; 'help' lists them" : hint);
}

std::string usage_of(const TerminalCommand& command, std::string_view prefix = {}) {
  const bool is_joined = command.usage.empty() || command.usage.starts_with("[/");
  return fmt::format("{}{}{}{}", prefix, command.name(), is_joined ? "" : " ", command.usage);
}

void run_command(Context& context, const TerminalCommand& command, Request request,
                 std::string_view prefix = {}) {
  if (request.text.starts_with('/') && command.takes != TerminalCommand::Takes::text) {
    const size_t end = std::min(request.text.find_first_of(" \t"), request.text.size());
    request = {request.text.substr(1, end - 1), trim(request.text.substr(end))};
  }
  const bool needs_text =
      !command.usage.empty() && (!command.usage.starts_with('[') || command.usage.ends_with(" EXPR"));
  const bool is_misused =
      (!request.letters.empty() && !command.usage.starts_with("[/")) ||
      (request.text.empty() ? needs_text : command.takes == TerminalCommand::Takes::nothing);
  if (is_misused) throw Error("usage: {}", usage_of(command, prefix));
  command.run(context, request);
}

void list_commands(Context& context, std::span<const TerminalCommand> commands,
                   std::string_view prefix = {}) {
  for (const TerminalCommand& command : commands) {
    const std::vector<std::string_view> names = split(command.names, ' ');
    const std::string short_form = names.size() > 1 && prefix.empty() ? fmt::format(", {}", names[1]) : "";
    context.say("  {:<22}{}", fmt::format("{}{}{}", prefix, names[0], short_form),
                split(command.help, '\n').front());
  }
}

std::vector<std::string> location_names(const Symbols& symbols) {
  std::vector<std::string> names;
  for (const isa::Symbol& symbol : symbols.program().object().symbols()) {
    if (symbol.kind != isa::Symbol::Kind::object && !isa::plain_name(symbol.name).starts_with('_'))
      names.push_back(isa::plain_name(symbol.name));
  }
  return names;
}

std::vector<std::string> expression_names(Context& context, std::string_view before) {
  Session& session = context.session;
  if (before.ends_with('.') || before.ends_with("->")) {
    before.remove_suffix(before.ends_with('.') ? 1 : 2);
    const Focus one_lane{session.focus().wave, session.focus().lane.value_or(0), session.focus().frame};
    const Type* type = session.locate(before.substr(before.find_last_of(" (*&") + 1), one_lane).type;
    if (type->is(Type::Kind::pointer)) type = type->element;
    std::vector<std::string> members;
    for (const Type::Member& member : type->members) members.push_back(member.name);
    return members;
  }
  std::vector<std::string> names = session.environment(session.focus()).names();
  for (const auto& bank : {sgpr_names(context.debuggee()), vgpr_names(context.debuggee())}) {
    names.insert(names.end(), bank.begin(), bank.end());
  }
  return names;
}

/// The words that may follow the text, for completion.
std::vector<std::string> words_after(Context& context, std::string_view before) {
  if (trim(before).empty()) return names_of(all_commands());
  const TerminalCommand* command = &find_command(all_commands(), cut_command_word(before), "command");
  if (command->takes == TerminalCommand::Takes::topic) {
    if (before.empty()) return names_of(addresses_in(info_topics()));
    command = &find_command(addresses_in(info_topics()), cut_command_word(before), "topic");
  }
  switch (command->takes) {
    case TerminalCommand::Takes::command:
      return names_of(before.empty() ? all_commands() : addresses_in(info_topics()));
    case TerminalCommand::Takes::expression: return expression_names(context, before);
    case TerminalCommand::Takes::location:
      return before.empty() ? location_names(context.symbols()) : expression_names(context, before);
    default: return {};
  }
}

}  // namespace

void execute(Context& context, std::string_view line) {
  if (trim(line).empty() || trim(line).starts_with('#')) return;
  const TerminalCommand& command = find_command(all_commands(), cut_command_word(line), "command");
  run_command(context, command, {.text = line});
}

std::string repetition_of(std::string_view line) try {
  std::string_view rest = line;
  const TerminalCommand& command = find_command(all_commands(), cut_command_word(rest), "command");
  if (command.run == list_source) return rest == "-" ? "list -" : "list";
  if (command.run == examine) return "x";
  const bool moves = command.usage == "[N]" || command.name().ends_with("finish");
  return moves ? std::string(line) : "";
} catch (const Error&) {
  return {};
}

Completion complete(Context& context, std::string_view line) {
  const bool is_command_word =
      line.find_first_not_of("abcdefghijklmnopqrstuvwxyz- ") == std::string_view::npos;
  Completion completion{line.size()};
  for (size_t& begin = completion.word_begin; begin > 0; --begin) {
    const auto c = static_cast<unsigned char>(line[begin - 1]);
    if (std::isalnum(c) == 0 && c != '_' && (c != '-' || !is_command_word)) break;
  }
  std::vector<std::string>& words = completion.candidates;
  try {
    words = words_after(context, line.substr(0, completion.word_begin));
  } catch (const InputError&) {
    return completion;
  }
  std::erase_if(
      words, [&](const std::string& word) { return !word.starts_with(line.substr(completion.word_begin)); });
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return completion;
}

void info(Context& context, const Request& request) {
  std::string_view rest = request.text;
  const TerminalCommand& topic = find_command(addresses_in(info_topics()), cut_command_word(rest), "topic");
  run_command(context, topic, {.text = rest}, "info ");
}

void help(Context& context, const Request& request) {
  if (explain_instruction(context, request.text)) return;
  if (request.text.empty()) {
    for (const CommandGroup& group : command_groups()) {
      context.say("{}:", group.title);
      list_commands(context, group.commands);
    }
    list_commands(context, info_topics(), "info ");
    return context.say(
        "'help COMMAND' says more, and 'help MNEMONIC' explains an instruction. Tab completes, and an empty "
        "line repeats a step.");
  }
  std::string_view rest = request.text;
  const TerminalCommand* command = &find_command(all_commands(), cut_command_word(rest), "command");
  const bool is_topic = command->run == info && !rest.empty();
  if (is_topic) command = &find_command(addresses_in(info_topics()), cut_command_word(rest), "topic");
  context.say("usage: {}", usage_of(*command, is_topic ? "info " : ""));
  const std::vector<std::string_view> names = split(command->names, ' ');
  if (names.size() > 1) context.say("also: {}", fmt::join(names.begin() + 1, names.end(), ", "));
  context.say("{}", command->help);
  if (command->run == info) list_commands(context, info_topics(), "info ");
}

void source(Context& context, const Request& request) {
  constexpr unsigned kMaxScripts = 100;
  constexpr size_t kMaxScriptBytes = size_t{16} << 20;
  if (++context.scripts_read > kMaxScripts) {
    context.pending.clear();
    throw Error("'source' has run {} times on end; does '{}' read itself?", kMaxScripts, request.text);
  }
  const std::string text = read_text(std::string(request.text), kMaxScriptBytes);
  const std::vector<std::string_view> lines = split(text, '\n');
  context.pending.insert(context.pending.end(), lines.rbegin(), lines.rend());
}

void echo(Context& context, const Request& request) {
  std::string text(request.text);
  for (size_t at = 0; (at = text.find("\\n", at)) != std::string::npos;) text.replace(at, 2, "\n");
  context.output += text.ends_with('\n') ? text : text + '\n';
}

void quit(Context& context, const Request& /*request*/) { context.session.let_go(Session::Release::quit); }

void detach(Context& context, const Request& /*request*/) {
  if (!context.is_in_host)
    throw Error("there is no application to detach from; 'delete' and 'continue' run to the end");
  context.session.let_go(Session::Release::detach);
}

}  // namespace gcn::debug
