// The commands that show source, instructions and frames.
#include <algorithm>

#include "emu/debug/error.hpp"
#include "emu/debug/terminal/commands.hpp"
#include "emu/debug/terminal/views.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

constexpr unsigned kListedLines = 10;

SourceLine present_line(const Context& context) {
  const SourceLine line = context.session.current_line();
  if (!line) throw Error("this code has no line information; try 'disassemble'");
  return line;
}

/// Unlike a breakpoint's line, this one may be without code.
SourceLine line_named(Context& context, std::string_view location) {
  const size_t colon = location.rfind(':');
  const std::string_view number = location.substr(colon + 1);
  SourceLine line = present_line(context);
  if (!is_decimal(number)) {
    line = context.symbols().line_at(context.session.addresses_of(location).front());
    if (!line) throw Error("'{}' has no line information; try 'disassemble'", location);
    return line;
  }
  if (colon != std::string_view::npos) line.file = context.symbols().find_file(location.substr(0, colon));
  if (!line) throw Error("no code comes from a file named '{}'", location.substr(0, colon));
  return {line.file, static_cast<unsigned>(parse_unsigned(number, 1, INT32_MAX))};
}

void list_lines(Context& context, const SourceLine& first, unsigned last) {
  const size_t lines = context.symbols().program().source_lines(*first.file).size();
  if (lines == 0) throw Error("cannot read '{}'", first.file->path);
  if (first.line > lines) throw Error("{} has only {} lines", first.file->name, lines);
  context.first_listed = first;
  context.last_listed = std::min<size_t>(last, lines);
  for (unsigned line = first.line; line <= context.last_listed; ++line)
    show_source_line(context, {first.file, line});
}

unsigned lines_before(unsigned line, unsigned count) { return line > count ? line - count : 1; }

uint64_t code_address(Context& context, std::string_view text) {
  const bool is_expression = text.starts_with("0x") || text.starts_with('$') || text == "pc" ||
                             text.find('+') != std::string_view::npos;
  return context.session.addresses_of((is_expression ? "*" : "") + std::string(text)).front();
}

isa::AddressRange range_to_disassemble(Context& context, std::string_view text) {
  const size_t comma = text.find(',');
  if (comma == std::string_view::npos) {
    return context.symbols().code_around(text.empty() ? context.session.frame().basis.pc
                                                      : code_address(context, text));
  }
  const uint64_t begin = code_address(context, trim(text.substr(0, comma)));
  const std::string_view last = trim(text.substr(comma + 1));
  const LaneValue end = context.session.read(last.substr(last.starts_with('+') ? 1 : 0)).values.front();
  if (!end.value || !end.value->type->is_integer()) throw Error("the end must be an address, or +BYTES");
  return {begin, std::min(end.value->raw_bits() + (last.starts_with('+') ? begin : 0),
                          context.symbols().code_around(begin).end)};
}

void go_to_frame(Context& context, uint64_t number) {
  Focus focus = context.session.focus();
  focus.frame = number;
  context.session.set_focus(focus);
  context.say("#{:<2} {}", number, frame_text(context, number));
  show_position(context, false);
}

uint64_t count_or(const Request& request, uint64_t otherwise) {
  return request.text.empty() ? otherwise : parse_unsigned(request.text, 0, INT32_MAX);
}

}  // namespace

void list_source(Context& context, const Request& request) {
  const SourceLine listed = context.first_listed;
  if (request.text.empty() && listed) {
    return list_lines(context, {listed.file, context.last_listed + 1}, context.last_listed + kListedLines);
  }
  if (request.text == "-") {
    const SourceLine end = listed ? listed : present_line(context);
    if (end.line == 1) throw Error("this is the start of {}", end.file->name);
    return list_lines(context, {end.file, lines_before(end.line, kListedLines)}, end.line - 1);
  }
  if (const size_t comma = request.text.find(','); comma != std::string_view::npos) {
    const SourceLine first = line_named(context, trim(request.text.substr(0, comma)));
    const std::string_view last = trim(request.text.substr(comma + 1));
    return list_lines(
        context, first,
        last.empty() ? first.line + kListedLines - 1 : parse_unsigned(last, first.line, INT32_MAX));
  }
  const SourceLine centre = request.text.empty() ? present_line(context) : line_named(context, request.text);
  const unsigned first = lines_before(centre.line, kListedLines / 2);
  list_lines(context, {centre.file, first}, first + kListedLines - 1);
}

void disassemble(Context& context, const Request& request) {
  const bool with_source = !request.letters.empty();
  if (with_source && request.letters != "s" && request.letters != "m")
    throw Error("'/{}' is not known; /s adds the source", request.letters);
  SourceLine shown;
  for (const CodeLine& instruction :
       context.debuggee().disassemble(range_to_disassemble(context, request.text))) {
    const SourceLine line = context.symbols().line_at(instruction.address);
    if (with_source && line && std::exchange(shown, line) != line) show_source_line(context, line);
    show_instruction(context, instruction);
  }
}

void backtrace(Context& context, const Request& request) {
  const size_t frames = context.session.frames().size();
  const uint64_t count = std::min(count_or(request, frames), frames);
  for (unsigned number = 0; number < count; ++number)
    context.say("#{:<2} {}", number, frame_text(context, number));
  if (count < frames) context.say("({} more)", frames - count);
}

void select_frame(Context& context, const Request& request) {
  go_to_frame(context, count_or(request, context.session.focus().frame));
}

void frame_up(Context& context, const Request& request) {
  const size_t outermost = context.session.frames().size() - 1;
  const unsigned present = context.session.focus().frame;
  if (present == outermost) throw Error("this is the outermost frame");
  go_to_frame(context, std::min(present + count_or(request, 1), outermost));
}

void frame_down(Context& context, const Request& request) {
  const uint64_t present = context.session.focus().frame;
  if (present == 0) throw Error("this is the innermost frame");
  go_to_frame(context, present - std::min(count_or(request, 1), present));
}

void info_line(Context& context, const Request& request) {
  for (const uint64_t address : context.session.addresses_of(request.text))
    context.say("{}", place_text(context.symbols(), address));
}

}  // namespace gcn::debug
