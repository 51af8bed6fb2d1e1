#include "emu/debug/dap/breakpoints.hpp"

#include <algorithm>
#include <array>

#include "emu/debug/terminal/views.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug::dap {
namespace {

uint64_t hits_to_pass(std::string_view condition) {
  condition = trim(condition);
  if (condition.empty()) return 0;
  const std::string_view number = trim(condition.substr(condition.starts_with(">=") ? 2 : 0));
  if (!is_decimal(number)) throw Error("a hit count is N or >=N, which both stop from the Nth hit on");
  return parse_unsigned(number, 1) - 1;
}

Breakpoint::Kind kind_of_access(const std::string& access) {
  if (access == "write") return Breakpoint::Kind::write;
  if (access == "read") return Breakpoint::Kind::read;
  if (access == "readWrite") return Breakpoint::Kind::access;
  throw Error("'accessType' must be read, write or readWrite");
}

/// While it lives, the session has another focus.
class BorrowedFocus {
 public:
  BorrowedFocus(Session& session, const Focus& focus) : session_(session), own_(session.focus()) {
    session.set_focus(focus);
  }
  BorrowedFocus(const BorrowedFocus&) = delete;
  BorrowedFocus& operator=(const BorrowedFocus&) = delete;
  ~BorrowedFocus() { session_.set_focus(own_); }

 private:
  Session& session_;
  Focus own_;
};

}  // namespace

const Breakpoint* ClientBreakpoints::find(unsigned id) const {
  const auto found = std::ranges::find(session_.breakpoints(), id, &Breakpoint::id);
  return found == session_.breakpoints().end() ? nullptr : &*found;
}

Json ClientBreakpoints::state_of(const Breakpoint& breakpoint) {
  Json state{{"id", breakpoint.id},
             {"verified", breakpoint.is_watchpoint() || !breakpoint.addresses.empty()}};
  if (breakpoint.addresses.empty()) {
    if (!breakpoint.is_watchpoint()) state["message"] = "this launch has no code for it";
    return state;
  }
  state["instructionReference"] = fmt::format("{:#x}", breakpoint.addresses.front());
  places_.add_line(state, "source", session_.debuggee().symbols().line_at(breakpoint.addresses.front()));
  return state;
}

const Item& ClientBreakpoints::watched_item(const Json& wish) const {
  const uint64_t index = parse_unsigned(text_member(wish, "dataId"));
  if (index >= watchable_.size()) throw Error("this data breakpoint is of an earlier debug session");
  return watchable_[index];
}

Breakpoint ClientBreakpoints::breakpoint_for(Kind kind, const std::string& file, const Json& wish) const {
  Breakpoint wanted;
  switch (kind) {
    case Kind::source: wanted.subject = fmt::format("{}:{}", file, places_.line_of(wish)); break;
    case Kind::function: wanted = Breakpoint::parse(Breakpoint::Kind::code, text_member(wish, "name")); break;
    case Kind::instruction:
      wanted.subject = fmt::format("*{:#x}", parse_unsigned(text_member(wish, "instructionReference")) +
                                                 number_member(wish, "offset", 0));
      break;
    case Kind::data:
      wanted.kind = kind_of_access(text_member(wish, "accessType", "write"));
      wanted.subject = watched_item(wish).expression;
  }
  if (wanted.subject.empty()) throw Error("name a function or a label");
  if (!wanted.condition) wanted.condition = Condition::parse(text_member(wish, "condition", ""));
  wanted.hits_to_ignore = hits_to_pass(text_member(wish, "hitCondition", ""));
  return wanted;
}

Json ClientBreakpoints::place(Kind kind, const std::string& file, const Json& wish) try {
  text_member(wish, "logMessage", "");
  const BorrowedFocus borrowed(session_, kind == Kind::data ? watched_item(wish).focus : session_.focus());
  const Breakpoint& added = session_.add(breakpoint_for(kind, file, wish));
  return (entries_[added.id] = {kind, file, wish, state_of(added)}).state;
} catch (const InputError& error) {
  return {{"verified", false}, {"reason", "failed"}, {"message", error.what()}};
}

Json ClientBreakpoints::replace(Kind kind, const Json& arguments) {
  const std::string file = kind == Kind::source ? text_member(member(arguments, "source"), "path") : "";
  const Json& wishes = list_member(arguments, "breakpoints");
  std::vector<unsigned> unwanted;
  for (const auto& [id, entry] : entries_) {
    if (entry.kind == kind && entry.file == file && find(id) != nullptr) unwanted.push_back(id);
  }
  Json states = Json::array();
  for (const Json& wish : wishes) {
    const auto same = std::ranges::find_if(unwanted, [&](unsigned id) { return entries_[id].wish == wish; });
    states.push_back(same == unwanted.end() ? place(kind, file, wish) : entries_[*same].state);
    if (same != unwanted.end()) unwanted.erase(same);
  }
  for (const unsigned id : unwanted) {
    session_.remove(id);
    entries_.erase(id);
  }
  return {{"breakpoints", states}};
}

Json ClientBreakpoints::offer_to_watch(const Item& item) try {
  const std::optional<Location> location = session_.locate(item.expression, item.focus).location;
  if (!location || item.elements) throw Error("'{}' is not in a register or in memory here", item.name);
  const Space space = session_.debuggee().resolve(*location).space;
  Json accesses = Json::array({"write"});
  if (space < Space::scratch) accesses.insert(accesses.end(), {"read", "readWrite"});
  std::string owner;
  if (space == Space::lds)
    owner = " in workgroup " + session_.debuggee().describe_group(item.focus.wave.group);
  if (space >= Space::scratch) owner = " in " + session_.debuggee().describe(item.focus.wave);
  if (differs_by_lane(space) && item.focus.lane) owner += fmt::format(", lane {}", *item.focus.lane);
  watchable_.push_back(item);
  return {{"dataId", std::to_string(watchable_.size() - 1)},
          {"description", item.expression + owner},
          {"accessTypes", accesses}};
} catch (const Error& error) {
  return {{"dataId", nullptr}, {"description", error.what()}};
}

void ClientBreakpoints::announce_changes(Connection& connection) {
  for (auto& [id, entry] : entries_) {
    const Breakpoint* breakpoint = find(id);
    if (breakpoint != nullptr && state_of(*breakpoint) == entry.state) continue;
    if (breakpoint != nullptr) entry.state = state_of(*breakpoint);
    connection.announce("breakpoint", {{"reason", breakpoint != nullptr ? "changed" : "removed"},
                                       {"breakpoint", entry.state}});
  }
  std::erase_if(entries_, [&](const auto& entry) { return find(entry.first) == nullptr; });
}

const char* ClientBreakpoints::reason_for(const Hit& hit) const {
  constexpr std::array kReasons{"breakpoint", "function breakpoint", "instruction breakpoint",
                                "data breakpoint"};
  const auto entry = entries_.find(hit.id);
  const Kind kind = entry != entries_.end() ? entry->second.kind : hit.old_value ? Kind::data : Kind::source;
  return kReasons[static_cast<size_t>(kind)];
}

std::optional<std::string> ClientBreakpoints::message_for(const Hit& hit) {
  const auto entry = entries_.find(hit.id);
  if (entry == entries_.end() || !hit.problem.empty()) return std::nullopt;
  std::string text = text_member(entry->second.wish, "logMessage", "");
  if (text.empty()) return std::nullopt;
  for (size_t open = 0; (open = text.find('{', open)) != std::string::npos;) {
    const size_t close = text.find('}', open);
    if (close == std::string::npos) break;
    const std::string value =
        brief_text(session_.read_or_explain(text.substr(open + 1, close - open - 1), session_.focus()));
    text.replace(open, close + 1 - open, value);
    open += value.size();
  }
  return fmt::format("[{}] {}\n", session_.debuggee().describe(session_.focus().wave), text);
}

}  // namespace gcn::debug::dap
