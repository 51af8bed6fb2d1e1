// The commands about waves: which one is chosen, where they are, and their registers.
#include <algorithm>

#include <fmt/format.h>

#include "emu/debug/error.hpp"
#include "emu/debug/session/registers.hpp"
#include "emu/debug/terminal/commands.hpp"
#include "emu/debug/terminal/views.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

void switch_to(Context& context, WaveId wave, std::optional<unsigned> lane) {
  Session& session = context.session;
  const bool is_same_wave = wave == session.focus().wave;
  session.set_focus(is_same_wave ? Focus{wave, lane, session.focus().frame} : session.focus_on(wave, lane));
  const emu::Wave& state = session.view().wave;
  std::string remark;
  if (lane && !emu::has_lane(state.exec(), *lane)) remark = ", which is inactive";
  if (state.status == emu::WaveStatus::at_barrier) remark += ", waiting at the barrier";
  if (state.executed == 0 && context.debuggee().timeline().now() > 0) remark += ", which has not begun";
  if (state.status == emu::WaveStatus::ended) remark = ", which has ended";
  context.say("[Switching to {}{}]", focus_text(context), remark);
  if (!is_same_wave) show_position(context, false);
}

void show_focus(Context& context) { context.say("[The focus is on {}]", focus_text(context)); }

void show_scalar_registers(Context& context, Format format) {
  constexpr size_t kPerRow = 4;
  const auto text_of = [&](const std::string& name, Format otherwise) {
    return context.session.read("$" + name).text(format == Format::natural ? otherwise : format);
  };
  std::vector<std::vector<std::string>> rows;
  for (size_t index = 0; const std::string& name : sgpr_names(context.debuggee())) {
    if (index++ % kPerRow == 0) rows.emplace_back();
    rows.back().insert(rows.back().end(), {name, text_of(name, Format::padded_hex) + " "});
  }
  show_table(context, rows);
  rows.clear();
  for (const std::string& name : special_register_names(context.debuggee())) {
    rows.push_back({name, text_of(name, name == "scc"  ? Format::natural
                                        : name == "pc" ? Format::hex
                                                       : Format::padded_hex)});
    if (name == "exec" && context.session.view().wave.exec() != 0)
      rows.back().push_back(emu::describe_lanes(context.session.view().wave.exec()));
  }
  show_table(context, rows);
}

void show_register(Context& context, std::string_view name, Format format) {
  if (name.starts_with('$')) name.remove_prefix(1);
  if (!find_register(name, context.session.types())) throw Error("there is no register '{}'", name);
  Focus focus = context.session.focus();
  focus.lane.reset();
  const Reading reading = context.session.read(fmt::format("${}", name), focus);
  if (reading.is_per_lane) {
    context.say("{}", name);
    show_grid(context, reading, format == Format::natural ? Format::padded_hex : format);
  } else if (format == Format::natural) {
    context.say("{:<14} {:<18} {}", name, reading.text(Format::hex), reading.text(Format::unsigned_decimal));
  } else {
    context.say("{:<14} {}", name, reading.text(format));
  }
}

std::string status_text(const emu::Wave& wave) {
  if (wave.status == emu::WaveStatus::at_barrier) return "at barrier";
  if (wave.status == emu::WaveStatus::ended) return "ended";
  return wave.gws_ticket ? "at GWS" : wave.executed == 0 ? "not begun" : "ready";
}

/// Where the wave is. Inside a function of the device library, that is the call in the user's code.
std::string whereabouts(const Debuggee& debuggee, const WaveView& view) {
  const std::vector<Frame> frames = frames_of(debuggee, view);
  const unsigned users = users_frame(frames);
  const std::string place = debuggee.symbols().describe(frames.front().basis.pc);
  return frames[users].line ? fmt::format("{} at {}", place, line_text(frames[users].line)) : place;
}

void show_barrier(Context& context, const emu::Workgroup& group) {
  std::vector<uint32_t> waiting;
  std::vector<uint32_t> awaited;
  for (const emu::Wave& wave : group.waves) {
    if (wave.status != emu::WaveStatus::ended)
      (wave.status == emu::WaveStatus::at_barrier ? waiting : awaited).push_back(wave.index);
  }
  if (waiting.empty()) return;
  const auto waves = [](const std::vector<uint32_t>& list) {
    return fmt::format("wave{} {}", list.size() > 1 ? "s" : "", fmt::join(list, ", "));
  };
  context.say("In workgroup {}, {} wait{} at barrier {} for {}.",
              context.debuggee().describe_group(group.residency.number), waves(waiting),
              waiting.size() > 1 ? "" : "s", group.barriers_passed + 1, waves(awaited));
}

}  // namespace

void choose_workgroup(Context& context, const Request& request) {
  if (request.text.empty()) return show_focus(context);
  switch_to(context, {context.debuggee().group_number(parse_id(request.text)), 0},
            context.session.focus().lane);
}

void choose_wave(Context& context, const Request& request) {
  if (request.text.empty()) return show_focus(context);
  const Focus focus = context.session.focus();
  switch_to(context, {focus.wave.group, static_cast<uint32_t>(parse_unsigned(request.text, 0, UINT32_MAX))},
            focus.lane);
}

void choose_lane(Context& context, const Request& request) {
  if (request.text.empty()) return show_focus(context);
  std::optional<unsigned> lane;
  if (!equals_ignoring_case(request.text, "all")) lane = parse_unsigned(request.text, 0, emu::kWaveSize - 1);
  switch_to(context, context.session.focus().wave, lane);
}

void choose_item(Context& context, const Request& request) {
  if (request.text.empty()) return show_focus(context);
  const WorkItem item = context.debuggee().work_item(parse_id(request.text));
  switch_to(context, item.wave, item.lane);
}

void info_registers(Context& context, const Request& request) {
  const Format format = parse_format(request.letters);
  for (const std::string_view name : words_of(request.text)) show_register(context, name, format);
  if (!request.text.empty()) return;
  for (const std::string& name : vgpr_names(context.debuggee())) {
    const Reading reading = context.session.read("$" + name);
    std::vector<std::string> lanes;
    for (const LaneValue& lane : reading.values)
      lanes.push_back(format == Format::natural ? brief_text(*lane.value) : lane.text(format));
    context.say("{:<4} {}", name, abridged(lanes));
  }
  show_scalar_registers(context, format);
  std::vector<std::string> names;
  for (const isa::RegisterName* named : register_names_of(context.debuggee(), context.session.view().wave))
    names.push_back(named->name + " is " + named->registers());
  if (!names.empty()) context.say("{}", fmt::join(names, ", "));
}

void info_all_registers(Context& context, const Request& request) {
  const Format format = parse_format(request.letters);
  for (const std::string& name : vgpr_names(context.debuggee())) show_register(context, name, format);
  show_scalar_registers(context, format);
}

void info_waves(Context& context, const Request& request) {
  constexpr size_t kUsualRows = 32;
  if (!request.text.empty() && request.text != "all") throw Error("usage: info waves [all]");
  const Debuggee& debuggee = context.debuggee();
  if (debuggee.has_finished()) return context.say("All waves have ended.");
  emu::Execution& execution = debuggee.timeline().execution();
  const WaveId chosen = context.session.focus().wave;
  const std::vector<emu::Residency> residents = execution.residents();
  std::vector<std::vector<std::string>> rows{{" ", "Workgroup", "Wave", "CU", "State", "EXEC", "Where"}};
  std::vector<const emu::Workgroup*> shown;
  for (const emu::Residency& residency : residents) {
    if (request.text.empty() && rows.size() > kUsualRows && residency.number != chosen.group) continue;
    shown.push_back(execution.workgroup(residency.number));
    for (const emu::Wave& wave : shown.back()->waves) {
      const WaveId id{residency.number, wave.index};
      rows.push_back({id == chosen ? "*" : "", debuggee.describe_group(id.group), std::to_string(id.wave),
                      std::to_string(residency.compute_unit), status_text(wave),
                      fmt::format("{:016x}", wave.exec()), whereabouts(debuggee, debuggee.view(id))});
    }
  }
  show_table(context, rows);
  for (const emu::Workgroup* group : shown) show_barrier(context, *group);
  if (shown.size() < residents.size())
    context.say("{} more workgroups are resident; 'info waves all' lists them.",
                residents.size() - shown.size());
  const uint64_t ended = execution.groups_finished();
  const uint64_t waiting = debuggee.dispatch().total_groups() - ended - residents.size();
  if (ended + waiting > 0)
    context.say("Workgroups that have ended: {}; that wait for room: {}.", ended, waiting);
}

void info_launch(Context& context, const Request& /*request*/) {
  show_launch(context);
  WaveEnvironment names = context.session.environment(context.session.focus());
  const std::vector<emu::PlacedArgument>& arguments = context.debuggee().launch().arguments();
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Value value = names.argument(index);
    const uint64_t bytes =
        value.type->is(Type::Kind::pointer)
            ? context.debuggee().extent_of_argument_at({value.type->space, value.raw_bits()})
            : 0;
    context.say("arg{}{} = {}{}", index,
                arguments[index].name.empty() ? "" : " (" + arguments[index].name + ")", format_value(value),
                bytes == 0 ? "" : fmt::format(", {} bytes", bytes));
  }
}

void info_record(Context& context, const Request& /*request*/) {
  const Timeline& timeline = context.debuggee().timeline();
  const Checkpoints& checkpoints = timeline.checkpoints();
  context.say("Wave instructions so far: {}\nHistory reaches back to: {}\nSnapshots: {}, taking {} MiB",
              timeline.now(), checkpoints.earliest_time(), checkpoints.count(), checkpoints.bytes() >> 20);
}

}  // namespace gcn::debug
