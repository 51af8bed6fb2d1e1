#include "emu/debug/session/breakpoint.hpp"

#include <algorithm>

#include "emu/debug/error.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

/// Cuts the text at the word "if", and gives what follows it.
std::optional<std::string_view> cut_condition(std::string_view& text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  for (size_t at = text.find("if"); at != std::string_view::npos; at = text.find("if", at + 1)) {
    const std::string_view rest = text.substr(at + 2);
    if ((at > 0 && !is_blank(text[at - 1])) || !(rest.empty() || is_blank(rest[0]) || rest[0] == '('))
      continue;
    text = trim(text.substr(0, at));
    return trim(rest);
  }
  return std::nullopt;
}

std::string_view cut_last_word(std::string_view& text) {
  const size_t begin = text.find_last_of(" \t") + 1;
  const std::string_view word = text.substr(begin);
  text = trim(text.substr(0, begin));
  return word;
}

/// Takes a pair such as "wave 2" off the end of the text.
bool cut_audience_part(std::string_view& text, Audience& audience) {
  std::string_view rest = text;
  const std::string_view number = cut_last_word(rest);
  const std::string word = to_lower(cut_last_word(rest));
  if (word == "workgroup") {
    audience.workgroup = parse_id(number);
  } else if (word == "wave") {
    audience.wave = parse_unsigned(number, 0, emu::kMaxGroupItems / emu::kWaveSize - 1);
  } else if (word == "lane") {
    audience.lane = parse_unsigned(number, 0, emu::kWaveSize - 1);
  } else if (word == "item") {
    audience.item = parse_id(number);
  } else {
    return false;
  }
  text = rest;
  return true;
}

}  // namespace

Id3 parse_id(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() > 3) throw Error("an id has at most three numbers: X,Y,Z");
  Id3 id{};
  std::ranges::transform(parts, id.begin(), [](std::string_view part) { return parse_unsigned(trim(part)); });
  return id;
}

emu::LaneMask Audience::lanes_in(const Debuggee& debuggee, WaveId id) const {
  if (wave && wave != id.wave) return 0;
  if (workgroup && !std::ranges::equal(*workgroup, debuggee.dispatch().group_id(id.group))) return 0;
  emu::LaneMask lanes = lane ? emu::lane_bit(*lane) : emu::kAllLanes;
  if (!item) return lanes;
  if (!debuggee.has_work_item(*item)) return 0;
  const WorkItem found = debuggee.work_item(*item);
  return found.wave == id ? lanes & emu::lane_bit(found.lane) : 0;
}

void Audience::check(const Debuggee& debuggee) const {
  const uint64_t group = workgroup ? debuggee.group_number(*workgroup) : 0;
  const emu::LaneMask lanes = debuggee.lanes_of({group, wave.value_or(0)});
  if (lanes == 0) throw Error("the workgroups have no wave {}", *wave);
  if (item) debuggee.work_item(*item);
}

std::string Audience::text(const Debuggee& debuggee) const {
  std::string words;
  if (workgroup) words += " workgroup " + debuggee.describe_id(*workgroup);
  if (wave) words += fmt::format(" wave {}", *wave);
  if (lane) words += fmt::format(" lane {}", *lane);
  if (item) words += " item " + debuggee.describe_id(*item);
  return words;
}

std::optional<Condition> Condition::parse(std::string_view text) {
  if (trim(text).empty()) return std::nullopt;
  return Condition{std::string(trim(text)), parse_expression(text)};
}

Breakpoint Breakpoint::parse(Kind kind, std::string_view text) {
  Breakpoint breakpoint{.kind = kind};
  text = trim(text);
  if (const std::optional<std::string_view> condition = cut_condition(text)) {
    if (condition->empty()) throw Error("'if' needs a condition");
    breakpoint.condition = Condition::parse(*condition);
  }
  while (cut_audience_part(text, breakpoint.audience)) {
  }
  breakpoint.subject = text;
  return breakpoint;
}

std::string Breakpoint::title() const {
  constexpr std::array<std::string_view, 4> kNames{"Breakpoint", "Watchpoint", "Read watchpoint",
                                                   "Access watchpoint"};
  return fmt::format("{} {}", is_temporary ? "Temporary breakpoint" : kNames[static_cast<size_t>(kind)], id);
}

}  // namespace gcn::debug
