#include "emu/debug/dap/scopes.hpp"

#include "emu/debug/session/named_memory.hpp"
#include "emu/debug/session/registers.hpp"

namespace gcn::debug::dap {
namespace {

std::vector<Item> source_items(const Frame& frame, bool parameters, const Focus& focus) {
  std::vector<Item> items;
  for (const Variable* variable : frame.variables(parameters))
    items.push_back({variable->name, variable->name, focus});
  return items;
}

std::vector<Item> launch_items(const Debuggee& debuggee, const Focus& focus) {
  std::vector<Item> items;
  for (const emu::PlacedArgument& placed : debuggee.launch().arguments()) {
    const std::string numbered = fmt::format("arg{}", items.size());
    items.push_back({placed.name.empty() ? numbered : placed.name, numbered, focus});
  }
  return items;
}

std::vector<Item> register_items(const std::vector<std::vector<std::string>>& banks, const Focus& focus) {
  std::vector<Item> items;
  for (const std::vector<std::string>& names : banks) {
    for (const std::string& name : names) items.push_back({name, "$" + name, focus});
  }
  return items;
}

/// The item's expression is the variable's name; or its address, if the name is hidden or the optimiser split
/// it.
Item lds_item(Session& session, const NamedMemory& variable, const Focus& focus) {
  Item item{variable.name, variable.name, focus};
  if (variable.is_argument) {
    item.indexed = variable.name;
    item.expression = fmt::format("*{}@{}", variable.name, variable.value.type->count);
  }
  const std::optional<Value> found = session.read_or_explain(item.expression, focus).values.front().value;
  if (found && found->location == variable.value.location) return item;
  const uint64_t size = variable.value.type->size;
  const uint64_t unit = size % 4 == 0 ? 4 : 1;
  return {variable.name, fmt::format("*(__local b{}*){}@{}", 8 * unit, variable.begin(), size / unit), focus};
}

std::vector<Item> lds_items(Session& session, const Focus& kernel) {
  std::vector<Item> items;
  if (session.debuggee().view(kernel.wave).lds.empty()) return items;
  for (const NamedMemory& variable : lds_variables(session, kernel.wave))
    items.push_back(lds_item(session, variable, kernel));
  items.push_back({"(window)", "$lds", kernel});
  return items;
}

}  // namespace

std::vector<ItemGroup> scopes_of(Session& session, const Focus& focus) {
  const Debuggee& debuggee = session.debuggee();
  const WaveView view = debuggee.view(focus.wave);
  const std::vector<Frame> frames = frames_of(debuggee, view);
  const Frame& frame = frames[focus.frame];
  const Focus all_lanes{focus.wave, std::nullopt, focus.frame};
  const Focus kernel{focus.wave, std::nullopt, static_cast<unsigned>(frames.size() - 1)};
  std::vector<ItemGroup> groups{
      {"Locals", "locals", source_items(frame, false, focus)},
      {"Arguments", "arguments",
       frame.scopes.empty() ? launch_items(debuggee, kernel) : source_items(frame, true, focus)},
      {"LDS", "lds", lds_items(session, kernel)},
      {"Registers", "registers",
       register_items({vgpr_names(debuggee), sgpr_names(debuggee), special_register_names(debuggee)},
                      all_lanes)}};
  for (const isa::RegisterName* named : register_names_of(debuggee, view.wave))
    groups.front().items.push_back({named->name, "$" + named->registers(), focus});
  std::erase_if(groups, [](const ItemGroup& group) { return group.items.empty(); });
  return groups;
}

}  // namespace gcn::debug::dap
