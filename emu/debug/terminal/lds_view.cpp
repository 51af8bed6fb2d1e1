// The command `info lds`.
#include <algorithm>

#include "emu/debug/session/named_memory.hpp"
#include "emu/debug/terminal/commands.hpp"
#include "emu/debug/terminal/views.hpp"
#include "emu/semantics/memory/addressing.hpp"

namespace gcn::debug {
namespace {

/// One character per KiB, by what most of it is.
std::string pool_picture(const std::vector<emu::Residency>& windows, uint64_t chosen, uint32_t pool_bytes) {
  constexpr uint32_t kCellBytes = 1024;
  std::string cells(pool_bytes / kCellBytes, '.');
  for (const bool is_chosen : {false, true}) {
    for (const auto& [number, unit, slot, window] : windows) {
      if ((number == chosen) != is_chosen) continue;
      for (uint32_t at = window.base; at < window.base + window.size; at += kCellBytes)
        cells[at / kCellBytes] = is_chosen ? '#' : '=';
    }
  }
  return cells;
}

void show_pool(Context& context, const WaveView& view) {
  const Debuggee& debuggee = context.debuggee();
  const uint32_t unit = view.wave.placement.compute_unit;
  std::vector<emu::Residency> windows = debuggee.timeline().execution().residents();
  std::erase_if(windows, [&](const emu::Residency& residency) { return residency.compute_unit != unit; });
  // After its end, the first workgroup is shown as it was.
  if (windows.empty()) windows.push_back({.number = view.id.group, .lds = view.wave.placement.lds});
  std::ranges::stable_sort(windows, {}, [](const emu::Residency& residency) { return residency.lds.base; });

  const uint64_t used = windows.size() * view.lds.size();
  const uint32_t pool_bytes = context.debuggee().dispatch().target.lds_per_unit;
  context.say("Compute unit {} has a pool of {} bytes: {} in windows, {} free", unit, pool_bytes, used,
              pool_bytes - used);
  context.say("  [{}]", pool_picture(windows, view.id.group, pool_bytes));
  std::vector<std::vector<std::string>> rows{{" ", "Workgroup", "Base", "Size"}};
  for (const emu::Residency& residency : windows) {
    rows.push_back({residency.number == view.id.group ? "*" : "", debuggee.describe_group(residency.number),
                    std::to_string(residency.lds.base), std::to_string(residency.lds.size)});
  }
  show_table(context, rows);
}

void show_m0_limit(Context& context, const WaveView& view) {
  if (!context.debuggee().dispatch().target.lds_limited_by_m0)
    return context.say("M0 sets no limit on {}", context.debuggee().dispatch().target.name);
  const uint32_t limit = view.wave.m0() & emu::kM0LdsLimitBits;
  context.say("M0 is {:#x}: a limit of {} bytes, which {}", view.wave.m0(), limit,
              limit >= view.lds.size() ? "leaves the whole window open" : "cuts off the rest of the window");
}

}  // namespace

void info_lds(Context& context, const Request& /*request*/) {
  constexpr size_t kNumbersShown = 8;
  const WaveView view = context.session.view();
  if (view.lds.empty()) return context.say("This launch has no LDS; --lds BYTES gives each workgroup some.");
  show_pool(context, view);
  context.say("The launch asked for {} bytes per workgroup", context.debuggee().dispatch().lds_bytes);
  show_m0_limit(context, view);

  std::vector<std::vector<std::string>> rows{{" ", "Offset", "Size", "Variable", "Type", "Contents"}};
  uint64_t end = 0;
  const auto add_row = [&](const std::string& name, const std::string& type, Value value) {
    value.bytes.resize(value.type->size);
    context.debuggee().read(view, 0, *value.location, value.bytes);
    rows.push_back(
        {"", std::to_string(value.location->address), std::to_string(value.type->size), name, type,
         format_value(value, value.type->element == &builtin_type("b32") ? Format::hex : Format::natural,
                      kNumbersShown)});
    end = value.location->address + value.type->size;
  };
  // Smaller gaps are padding.
  const auto add_gap_until = [&](uint64_t offset, uint64_t least) {
    if (offset < end + least) return;
    const uint64_t first = (end + 3) / 4 * 4;
    add_row("(unnamed)", "",
            Value::at(context.session.types().array_of(builtin_type("b32"), (offset - first) / 4),
                      {Space::lds, first}));
  };
  constexpr uint64_t kWidestAlignment = 128;
  for (const NamedMemory& variable : lds_variables(context.session, view.id)) {
    add_gap_until(variable.begin(), end == 0 ? 4 : kWidestAlignment);
    add_row(variable.name, name_of(*variable.value.type) + (variable.is_argument ? ", dynamic" : ""),
            variable.value);
  }
  add_gap_until(context.debuggee().dispatch().lds_bytes, end % 4 == 0 ? 4 : 8);
  show_table(context, rows);
}

}  // namespace gcn::debug
