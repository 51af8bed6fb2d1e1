// The commands that show and set expressions.
#include <algorithm>

#include "emu/debug/error.hpp"
#include "emu/debug/terminal/commands.hpp"
#include "emu/debug/terminal/views.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

struct Assignment {
  std::string target;
  std::string value;
};

/// "a = b", or such as "a += b". A comparison such as "a == b" is no assignment.
std::optional<Assignment> find_assignment(std::string_view text) {
  for (size_t at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
    const std::string_view left = text.substr(0, at);
    const std::string_view right = text.substr(at + 1);
    const bool is_shift = left.ends_with("<<") || left.ends_with(">>");
    if (left.empty() || right.starts_with('=') ||
        (!is_shift && std::string_view("=!<>").find(left.back()) != std::string_view::npos))
      continue;
    const size_t operator_size = is_shift ? 2
                                 : std::string_view("+-*/%&|^").find(left.back()) != std::string_view::npos
                                     ? 1
                                     : 0;
    const std::string target(trim(left.substr(0, at - operator_size)));
    if (operator_size == 0) return Assignment{target, std::string(trim(right))};
    return Assignment{target, fmt::format("({}) {} ({})", target, left.substr(at - operator_size), right)};
  }
  return std::nullopt;
}

std::string answer_text(const Context& context, const Reading& reading, Format format) {
  return reading.text(format, context.colour) + (reading.use.value_as_passed ? " (arguments as passed)" : "");
}

void show_display(Context& context, const Display& shown) {
  const std::string head = fmt::format(
      "{}: {}{}", shown.id, shown.letters.empty() ? "" : "/" + shown.letters + " ", shown.expression);
  if (shown.letters.ends_with('i')) {
    context.say("{}", head);
    return examine(context, {shown.letters, shown.expression});
  }
  const Reading reading = context.session.read(shown.expression);
  context.say("{} = {}", head, answer_text(context, reading, parse_format(shown.letters)));
}

void list_variables(Context& context, bool parameters) {
  constexpr size_t kLongestLine = 160;
  Session& session = context.session;
  const Frame frame = session.frame();
  if (frame.scopes.empty()) {
    return parameters
               ? info_launch(context, {})
               : context.say("No source variables here; 'info registers' and 'info lds' show the state.");
  }
  const std::vector<const Variable*> variables = frame.variables(parameters);
  if (variables.empty()) context.say("No {}.", parameters ? "arguments" : "locals");
  for (const Variable* variable : variables) {
    const Reading reading = session.read_or_explain(variable->name, session.focus());
    const std::string whole = answer_text(context, reading, Format::natural);
    if (!reading.is_per_lane) {
      context.say("{} = {}", variable->name,
                  whole.size() <= kLongestLine ? whole : reading.values.front().text(Format::natural, 16));
      continue;
    }
    const emu::LaneMask all = emu::first_lanes(reading.values.size());
    const emu::LaneMask lanes = (reading.active & all) != 0 ? reading.active & all : all;
    context.say("{} = {} in {}", variable->name, brief_text(reading, lanes), emu::describe_lanes(lanes));
  }
}

const Type& type_named_or_of(Session& session, std::string_view text) {
  WaveEnvironment names = session.environment(session.focus());
  if (const Type* named = names.find_type(text)) return *named;
  if (const Type* declared = names.declared_type(text)) return *declared;
  return *session
              .locate(text, {session.focus().wave, session.focus().lane.value_or(0), session.focus().frame})
              .type;
}

}  // namespace

void print_value(Context& context, const Request& request) {
  const Format format = parse_format(request.letters);
  Session& session = context.session;
  std::string expression(request.text.empty() ? "$" : request.text);
  if (const std::optional<Assignment> assignment = find_assignment(expression)) {
    session.assign(assignment->target, assignment->value, session.focus());
    expression = assignment->target;
  }
  Reading reading = session.read(expression);
  const std::string text = answer_text(context, reading, format);
  context.say("${} = {}", session.remember(std::move(reading)), text);
}

void print_grid(Context& context, const Request& request) {
  const Format format = parse_format(request.letters);
  Focus focus = context.session.focus();
  focus.lane.reset();
  const Reading reading = context.session.read(request.text, focus);
  if (!reading.is_per_lane) return context.say("{} in all lanes", answer_text(context, reading, format));
  show_grid(context, reading, format);
}

void set_value(Context& context, const Request& request) {
  std::string_view text = request.text;
  const std::vector<std::string_view> words = words_of(text);
  if (words.size() > 1 && (words[0] == "var" || words[0] == "variable") && !words[1].starts_with('='))
    text.remove_prefix(words[0].size());
  // Scripts for gdb often begin with these settings, which are always so here.
  if (words.size() == 2 && words[1] == "off" && (words[0] == "pagination" || words[0] == "confirm")) return;
  const std::optional<Assignment> assignment = find_assignment(text);
  if (!assignment) throw Error("usage: set [var] TARGET = EXPR");
  context.session.assign(assignment->target, assignment->value, context.session.focus());
}

void what_is(Context& context, const Request& request) {
  context.say("type = {}", name_of(type_named_or_of(context.session, request.text)));
}

void print_type(Context& context, const Request& request) {
  const Type& whole = type_named_or_of(context.session, request.text);
  const Type* inner = &whole;
  while (inner->is(Type::Kind::array) || inner->is(Type::Kind::pointer)) inner = inner->element;
  context.say("type = {}", name_of(whole));
  if (inner->members.empty()) return;
  context.say("{} has {} bytes:", name_of(*inner), inner->size);
  std::vector<std::vector<std::string>> rows;
  for (const Type::Member& member : inner->members)
    rows.push_back({fmt::format("  +{}", member.offset), name_of(*member.type), member.name});
  show_table(context, rows);
}

void display(Context& context, const Request& request) {
  if (request.text.empty()) return show_displays(context);
  const Display wanted{context.displays_made + 1, std::string(request.text), std::string(request.letters)};
  show_display(context, wanted);
  context.displays.push_back(wanted);
  ++context.displays_made;
}

void show_displays(Context& context) {
  for (const Display& shown : context.displays) {
    try {
      show_display(context, shown);
    } catch (const Error& error) {
      context.say("{}: {} = <{}>", shown.id, shown.expression, error.what());
    }
  }
}

void undisplay(Context& context, const Request& request) {
  if (request.text.empty()) context.displays.clear();
  for (const std::string_view word : words_of(request.text)) {
    const uint64_t id = parse_unsigned(word);
    if (std::erase_if(context.displays, [&](const Display& shown) { return shown.id == id; }) == 0)
      throw Error("there is no display {}", id);
  }
}

void info_display(Context& context, const Request& /*request*/) {
  if (context.displays.empty()) context.say("No displays.");
  for (const Display& shown : context.displays) {
    context.say("{}: {}{}", shown.id, shown.letters.empty() ? "" : "/" + shown.letters + " ",
                shown.expression);
  }
}

void info_locals(Context& context, const Request& /*request*/) { list_variables(context, false); }
void info_arguments(Context& context, const Request& /*request*/) { list_variables(context, true); }

}  // namespace gcn::debug
