// The commands for breakpoints and watchpoints.
#include <algorithm>

#include "emu/debug/error.hpp"
#include "emu/debug/terminal/commands.hpp"
#include "emu/debug/terminal/views.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

unsigned breakpoint_number(std::string_view word) { return parse_unsigned(word, 0, UINT32_MAX); }

/// All of them if the text names none. It throws before anything is done to any.
std::vector<unsigned> breakpoints_named(Session& session, std::string_view text) {
  std::vector<unsigned> ids;
  for (const std::string_view word : words_of(text)) {
    if (std::string_view("breakpoints").starts_with(word)) continue;
    const size_t dash = word.find('-');
    const unsigned last = breakpoint_number(word.substr(dash + 1));
    for (unsigned id = parse_unsigned(word.substr(0, dash), 0, last); id <= last; ++id) {
      if (std::ranges::count(ids, session.breakpoint(id).id) == 0) ids.push_back(id);
    }
  }
  if (!ids.empty()) return ids;
  for (const Breakpoint& breakpoint : session.breakpoints()) ids.push_back(breakpoint.id);
  return ids;
}

std::string subject_text(const Context& context, const Breakpoint& breakpoint) {
  const Debuggee& debuggee = context.debuggee();
  if (breakpoint.is_watchpoint()) {
    const Watched& watched = breakpoint.watched;
    if (watched.location.space == Space::lds) {
      return fmt::format("{} in workgroup {}", breakpoint.subject,
                         debuggee.describe_group(watched.owner.group));
    }
    if (!watched.belongs_to_a_wave()) return breakpoint.subject;
    const bool is_one_lane = differs_by_lane(watched.location.space) && watched.lanes != emu::kAllLanes;
    return fmt::format("{} in {}{}", breakpoint.subject, debuggee.describe(watched.owner),
                       is_one_lane ? ", " + emu::describe_lanes(watched.lanes) : "");
  }
  if (breakpoint.addresses.empty()) return breakpoint.subject + " (pending: not in this program)";
  const size_t places = breakpoint.addresses.size();
  return place_text(debuggee.symbols(), breakpoint.addresses.front()) +
         (places > 1 ? fmt::format(" ({} places)", places) : "");
}

std::string whole_text(const Context& context, const Breakpoint& breakpoint) {
  const std::string audience = breakpoint.audience.text(context.debuggee());
  return subject_text(context, breakpoint) + (audience.empty() ? "" : ", for" + audience) +
         (breakpoint.condition ? " if " + breakpoint.condition->text : "");
}

}  // namespace

void add_breakpoint(Context& context, Breakpoint::Kind kind, bool is_temporary, std::string_view text) {
  // Every watchpoint here is on a location, as gdb's are with this option.
  for (const std::string_view option : {"-l ", "-location "}) {
    if (kind != Breakpoint::Kind::code && text.starts_with(option)) text.remove_prefix(option.size());
  }
  Breakpoint wanted = Breakpoint::parse(kind, text);
  wanted.is_temporary = is_temporary;
  const Breakpoint& added = context.session.add(std::move(wanted));
  context.say("{}{} {}", added.title(), added.is_watchpoint() ? ":" : " at", whole_text(context, added));
}

void delete_breakpoints(Context& context, const Request& request) {
  for (const unsigned id : breakpoints_named(context.session, request.text)) context.session.remove(id);
}

void clear_breakpoints(Context& context, const Request& request) {
  const std::vector<uint64_t> addresses = context.session.addresses_of(request.text);
  std::vector<unsigned> ids;
  for (const Breakpoint& breakpoint : context.session.breakpoints()) {
    if (std::ranges::find_first_of(breakpoint.addresses, addresses) != breakpoint.addresses.end())
      ids.push_back(breakpoint.id);
  }
  if (ids.empty())
    throw Error("there is no breakpoint at {}", place_text(context.symbols(), addresses.front()));
  for (const unsigned id : ids) {
    context.session.remove(id);
    context.say("Deleted breakpoint {}", id);
  }
}

void enable_breakpoints(Context& context, const Request& request) {
  for (const unsigned id : breakpoints_named(context.session, request.text))
    context.session.breakpoint(id).is_enabled = true;
}

void disable_breakpoints(Context& context, const Request& request) {
  for (const unsigned id : breakpoints_named(context.session, request.text))
    context.session.breakpoint(id).is_enabled = false;
}

void set_condition(Context& context, const Request& request) {
  const std::string_view number = words_of(request.text).front();
  Breakpoint& breakpoint = context.session.breakpoint(breakpoint_number(number));
  breakpoint.condition = Condition::parse(request.text.substr(number.size()));
  if (!breakpoint.condition) context.say("{} is now unconditional", breakpoint.title());
}

void ignore_hits(Context& context, const Request& request) {
  const std::vector<std::string_view> words = words_of(request.text);
  if (words.size() != 2) throw Error("usage: ignore N COUNT");
  Breakpoint& breakpoint = context.session.breakpoint(breakpoint_number(words[0]));
  breakpoint.hits_to_ignore = parse_unsigned(words[1]);
  context.say("{} will pass its next {} hits", breakpoint.title(), breakpoint.hits_to_ignore);
}

void info_breakpoints(Context& context, const Request& /*request*/) {
  constexpr std::array<const char*, 4> kKinds{"break", "watch", "rwatch", "awatch"};
  if (context.session.breakpoints().empty()) return context.say("No breakpoints or watchpoints.");
  std::vector<std::vector<std::string>> rows{{"Num", "Type", "Enabled", "Hits", "What"}};
  for (const Breakpoint& breakpoint : context.session.breakpoints()) {
    const uint64_t ignored = breakpoint.hits_to_ignore;
    rows.push_back({std::to_string(breakpoint.id),
                    breakpoint.is_temporary ? "tbreak" : kKinds[static_cast<size_t>(breakpoint.kind)],
                    breakpoint.is_enabled ? "yes" : "no", std::to_string(breakpoint.hits),
                    whole_text(context, breakpoint) +
                        (ignored != 0 ? fmt::format("; passes the next {} hits", ignored) : "")});
  }
  show_table(context, rows);
}

}  // namespace gcn::debug
