#include "emu/debug/terminal/views.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "emu/debug/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

constexpr size_t kFewItems = 4;

std::string arguments_text(Context& context, const Frame& frame, unsigned number) {
  Focus focus = context.session.focus();
  focus.frame = number;
  std::vector<std::string> arguments;
  for (const Variable* variable : frame.variables(true)) {
    const Reading reading = context.session.read_or_explain(variable->name, focus);
    const LaneValue& first = reading.values.front();
    std::string text = "...";
    if (!first.value) {
      text = first.problem == "optimized out" ? first.text(Format::natural) : "<unknown>";
    } else if (first.value->type->is_scalar()) {
      text = brief_text(reading, reading.active != 0 ? reading.active : emu::kAllLanes);
      if (text.starts_with('{')) text = text.substr(0, text.find(',')) + ", ...}";
    }
    arguments.push_back(variable->name + "=" + text);
  }
  return fmt::format("{}", fmt::join(arguments, ", "));
}

}  // namespace

Format parse_format(std::string_view letters) {
  if (letters.empty()) return Format::natural;
  const std::optional<Format> format = format_for_letter(letters.front());
  if (!format || letters.size() > 1)
    throw Error("'/{}' is not a format; there are d, u, x, z, t, f and c", letters);
  return *format;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.push_back(text.substr(0, text.find_first_of(" \t")));
  }
  return words;
}

std::string abridged(const std::vector<std::string>& items) {
  if (!items.empty() && std::ranges::count(items, items.front()) == std::ssize(items)) return items.front();
  if (items.size() <= 2 * kFewItems) return fmt::format("{{{}}}", fmt::join(items, ", "));
  return fmt::format("{{{}, ..., {}}}", fmt::join(items.begin(), items.begin() + kFewItems, ", "),
                     items.back());
}

std::string brief_text(const Value& value) {
  constexpr uint64_t kLargestCount = 0xffff;
  const Type& type = *value.type;
  const bool is_hex =
      type.is(Type::Kind::pointer) || (type.is(Type::Kind::bits) && value.raw_bits() > kLargestCount);
  return format_value(value, is_hex ? Format::hex : Format::natural, 2 * kFewItems);
}

std::string brief_text(const Reading& reading, emu::LaneMask lanes) {
  std::vector<std::string> texts;
  for (unsigned lane = 0; lane < reading.values.size(); ++lane) {
    if (reading.is_per_lane && !emu::has_lane(lanes, lane)) continue;
    const LaneValue& one = reading.values[lane];
    texts.push_back(one.value ? brief_text(*one.value) : one.text(Format::natural));
  }
  const bool has_parts = reading.values.front().value && !reading.values.front().value->type->is_scalar();
  std::string text = abridged(texts);
  return has_parts && text != texts.front() ? fmt::format("{{{}, {}, ...}}", texts[0], texts[1]) : text;
}

void show_grid(Context& context, const Reading& reading, Format format) {
  constexpr size_t kLineWidth = 104;
  const emu::LaneMask inactive = emu::first_lanes(reading.values.size()) & ~reading.active;
  const bool brackets = inactive != 0 && !context.colour;
  std::vector<std::string> cells;
  size_t width = 0;
  for (const LaneValue& lane : reading.values) {
    const bool is_pointer = lane.value && lane.value->type->is(Type::Kind::pointer);
    std::string text =
        lane.text(is_pointer && format == Format::natural ? Format::hex : format, 4 * kFewItems);
    if (brackets) text = emu::has_lane(inactive, cells.size()) ? "(" + text + ")" : text + " ";
    width = std::max(width, text.size());
    cells.push_back(std::move(text));
  }
  size_t columns = 8;
  while (columns > 1 && columns * (width + 1) > kLineWidth) columns /= 2;
  for (size_t first = 0; first < cells.size(); first += columns) {
    std::string row = fmt::format("  [{:2}]", first);
    for (size_t lane = first; lane < std::min(first + columns, cells.size()); ++lane) {
      const std::string cell = fmt::format(" {:>{}}", cells[lane], width);
      row += context.colour && emu::has_lane(inactive, lane) ? dimmed(cell) : cell;
    }
    context.say("{}", row.substr(0, row.find_last_not_of(' ') + 1));
  }
}

void show_table(Context& context, const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column)
      line += fmt::format("{:<{}}", row[column], widths[column] + 2);
    context.say("{}", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

std::string line_text(const SourceLine& line) { return fmt::format("{}:{}", line.file->name, line.line); }

std::string place_text(const Symbols& symbols, uint64_t address) {
  const SourceLine line = symbols.line_at(address);
  return symbols.describe(address) + (line ? " at " + line_text(line) : "");
}

std::string frame_text(Context& context, unsigned number) {
  const Frame frame = context.session.frames().at(number);
  if (frame.scopes.empty()) return place_text(context.symbols(), frame.basis.pc);
  return fmt::format("{} ({}){}", frame.function, arguments_text(context, frame, number),
                     frame.line ? " at " + line_text(frame.line) : fmt::format(" at {:#x}", frame.basis.pc));
}

std::string focus_text(const Context& context) {
  const Focus& focus = context.session.focus();
  const Debuggee& debuggee = context.debuggee();
  return debuggee.describe(focus.wave) +
         (focus.lane ? ", " + debuggee.describe_lanes(focus.wave, emu::lane_bit(*focus.lane)) : "");
}

void show_source_line(Context& context, const SourceLine& line) {
  if (context.symbols().program().source_lines(*line.file).empty())
    return context.say("{}\tin {}", line.line, line.file->name);
  context.say("{}\t{}", line.line, context.symbols().text_of(line));
}

void show_instruction(Context& context, const CodeLine& instruction) {
  const bool is_next = instruction.address == context.debuggee().pc_of(context.session.view().wave);
  context.say("{} {}:\t{}", is_next ? "=>" : "  ", context.symbols().describe(instruction.address),
              instruction.text);
}

void show_position(Context& context, bool with_instruction) {
  context.first_listed = {};
  const SourceLine line = context.session.frame().line;
  if (line) show_source_line(context, line);
  const uint64_t pc = with_instruction ? context.debuggee().pc_of(context.session.view().wave)
                                       : context.session.frame().basis.pc;
  for (const CodeLine& instruction : context.debuggee().disassemble({pc, pc + 1})) {
    if (line && !context.symbols().debug_info().is_compiled()) {
      // A line of assembly is its instruction, unless it calls a macro.
      const std::string mnemonic =
          instruction.text.substr(0, std::min(instruction.text.find(' '), instruction.text.find("_e")));
      with_instruction = to_lower(context.symbols().text_of(line)).find(mnemonic) == std::string::npos;
    }
    if (with_instruction || !line) show_instruction(context, instruction);
  }
}

}  // namespace gcn::debug
