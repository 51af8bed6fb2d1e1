#include "emu/debug/dap/variables.hpp"

#include <algorithm>
#include <cctype>

#include "emu/debug/dap/memory.hpp"
#include "emu/debug/dap/scopes.hpp"
#include "emu/debug/terminal/views.hpp"

namespace gcn::debug::dap {
namespace {

/// More elements than this are shown in groups, unless the client asks for them a page at a time.
constexpr uint64_t kMostRows = 1000;
constexpr uint64_t kLargestPage = 65536;
constexpr uint64_t kPreviewedNumbers = 8;

std::string as_operand(const std::string& expression) {
  const auto binds_tightly = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_$.[]").find(c) != std::string_view::npos;
  };
  return std::ranges::all_of(expression, binds_tightly) ? expression : "(" + expression + ")";
}

/// A pointer into an argument shows the elements up to that argument's end. Any other pointer shows one.
uint64_t element_count(const Debuggee& debuggee, const Value& value) {
  const Type& type = *value.type;
  if (type.has_elements()) return type.count;
  if (!type.is(Type::Kind::pointer) || type.element->size == 0 || value.is_partly_missing()) return 0;
  const uint64_t bytes = debuggee.extent_of_argument_at(debuggee.resolve({type.space, value.raw_bits()}));
  return std::max<uint64_t>(bytes / type.element->size, 1);
}

void add_members(const Item& whole, const Type& type, std::vector<Item>& items) {
  for (const Type::Member& part : type.members) {
    if (part.name.empty()) {
      add_members(whole, *part.type, items);
    } else {
      items.push_back({part.name, as_operand(whole.expression) + "." + part.name, whole.focus});
    }
  }
}

std::vector<Item> lane_items(const Item& item, const Reading& reading) {
  std::vector<Item> items;
  for (unsigned lane = 0; lane < reading.values.size(); ++lane) {
    items.push_back({fmt::format("lane {}{}", lane, emu::has_lane(reading.active, lane) ? "" : " (inactive)"),
                     item.expression,
                     {item.focus.wave, lane, item.focus.frame}});
  }
  return items;
}

std::vector<Item> element_items(const Item& item, const Type& type, isa::AddressRange range, bool may_group) {
  const uint64_t scale = type.indexed_by_byte ? type.element->size : 1;
  const std::string base = as_operand(item.indexed.empty() ? item.expression : item.indexed);
  uint64_t step = 1;
  while (may_group && range.end - range.begin > step * kMostRows) step *= kMostRows;
  std::vector<Item> items;
  for (uint64_t index = range.begin; index < range.end; index += step) {
    if (step == 1) {
      const std::string name = fmt::format("[{}]", index * scale);
      items.push_back({name, base + name, item.focus});
      continue;
    }
    const uint64_t end = std::min(index + step, range.end);
    items.push_back({fmt::format("[{}..{}]", index * scale, (end - 1) * scale), item.expression, item.focus,
                     item.indexed, isa::AddressRange{index, end}});
  }
  return items;
}

std::string summary_of(const Reading& reading, Format format) {
  if (format == Format::natural) return brief_text(reading);
  std::vector<std::string> texts;
  for (const LaneValue& lane : reading.values) texts.push_back(lane.text(format, kPreviewedNumbers));
  return abridged(texts);
}

void rename_member(Json& object, const char* from, const char* to) {
  object[to] = std::move(object[from]);
  object.erase(from);
}

}  // namespace

size_t Variables::add(Parent parent) {
  parents_[++references_made_] = std::move(parent);
  return references_made_;
}

Variables::Parent& Variables::parent_named(const Json& arguments) {
  const uint64_t reference = count_member(arguments, "variablesReference");
  const auto found = parents_.find(reference);
  if (found == parents_.end()) throw Error("the variables reference {} is not of this stop", reference);
  return found->second;
}

Json Variables::scopes(const Json& arguments) {
  Json all = Json::array();
  for (ItemGroup& group : scopes_of(session_, places_.focus_of(arguments))) {
    all.push_back({{"name", group.name},
                   {"presentationHint", group.kind},
                   {"expensive", false},
                   {"variablesReference", add({.children = std::move(group.items)})}});
  }
  return {{"scopes", all}};
}

Json Variables::describe(const Item& item, const Reading& reading, const Json& arguments) {
  if (item.elements) return {{"value", ""}, {"variablesReference", add({item})}};
  const Format format = flag_member(member(arguments, "format"), "hex") ? Format::hex : Format::natural;
  std::string text = summary_of(reading, format);
  Json row = Json::object();
  bool has_children = reading.is_per_lane;
  const std::optional<Value>& value = reading.values.front().value;
  if (value) row["type"] = name_of(*value->type);
  if (value && !reading.is_per_lane) {
    const uint64_t count = element_count(session_.debuggee(), *value);
    has_children = count != 0 || !value->type->members.empty();
    if (count != 0) row["indexedVariables"] = count;
    std::optional<Location> place = value->location;
    if (value->type->is(Type::Kind::pointer) && !value->is_partly_missing()) {
      place = Location{value->type->space, value->raw_bits()};
      const std::string start =
          fmt::format("*{}@{}", as_operand(item.expression), std::min(count, kPreviewedNumbers + 1));
      const LaneValue preview = session_.read_or_explain(start, item.focus).values.front();
      if (preview.value) text += " " + preview.text(format, kPreviewedNumbers);
    }
    const std::optional<std::string> reference =
        place ? memory_reference(places_, session_.debuggee().resolve(*place), item.focus) : std::nullopt;
    if (reference) row["memoryReference"] = *reference;
  }
  row["value"] = text + (reading.use.value_as_passed ? " (as passed)" : "");
  row["variablesReference"] = has_children ? add({item}) : 0;
  return row;
}

/// With a count of 0, all from the first on.
std::vector<Item> Variables::children_of(const Item& item, uint64_t first, uint64_t count) {
  const Reading reading = session_.read(item.expression, item.focus);
  if (reading.is_per_lane) return lane_items(item, reading);
  const std::optional<Value>& value = reading.values.front().value;
  std::vector<Item> items;
  if (!value) return items;
  add_members(item, *value->type, items);
  if (!items.empty()) return items;
  isa::AddressRange range =
      item.elements.value_or(isa::AddressRange{0, element_count(session_.debuggee(), *value)});
  range.begin = std::min(range.begin + first, range.end);
  if (count != 0) range.end = std::min(range.begin + count, range.end);
  return element_items(item, *value->type, range, count == 0 || count > kLargestPage);
}

Json Variables::list(const Json& arguments) {
  Parent& parent = parent_named(arguments);
  std::vector<Item> items = parent.children;
  if (parent.item) {
    items =
        children_of(*parent.item, count_member(arguments, "start", 0), count_member(arguments, "count", 0));
    parent.children.insert(parent.children.end(), items.begin(), items.end());
  }
  const std::string filter = text_member(arguments, "filter", "");
  Json rows = Json::array();
  for (const Item& item : items) {
    if (!filter.empty() && item.name.starts_with('[') != (filter == "indexed")) continue;
    const Reading reading = session_.read_or_explain(item.expression, item.focus);
    Json row = describe(item, reading, arguments);
    row["name"] = item.name;
    // The expression alone does not say which lane is meant.
    const bool is_of_other_lane =
        reading.use.lane && item.focus.lane && item.focus.lane != session_.focus().lane;
    if (!item.elements && !is_of_other_lane) row["evaluateName"] = item.expression;
    rows.push_back(std::move(row));
  }
  return {{"variables", rows}};
}

Json Variables::evaluate(const Json& arguments) {
  const Item item{.expression = text_member(arguments, "expression"), .focus = places_.focus_of(arguments)};
  const Reading reading = session_.read(item.expression, item.focus);
  Json answer = describe(item, reading, arguments);
  rename_member(answer, "value", "result");
  if (text_member(arguments, "context", "") == "clipboard") answer["result"] = reading.text(Format::natural);
  return answer;
}

Json Variables::assign(const Item& item, const Json& arguments) {
  if (item.elements) throw Error("open the group, and set one element");
  session_.assign(item.expression, text_member(arguments, "value"), item.focus);
  return describe(item, session_.read_or_explain(item.expression, item.focus), arguments);
}

Item Variables::item_named(const Json& arguments) {
  const std::string name = text_member(arguments, "name");
  if (count_member(arguments, "variablesReference", 0) == 0) return {name, name, places_.focus_of(arguments)};
  Parent& parent = parent_named(arguments);
  if (parent.children.empty()) parent.children = children_of(*parent.item, 0, 0);
  const auto found = std::ranges::find(parent.children, name, &Item::name);
  if (found == parent.children.end()) throw Error("there is no variable '{}' here", name);
  return *found;
}

}  // namespace gcn::debug::dap
