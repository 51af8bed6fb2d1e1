// The part of Session that reads and sets values.
#include <bit>
#include <utility>

#include "emu/debug/error.hpp"
#include "emu/debug/expr/arithmetic.hpp"
#include "emu/debug/expr/evaluate.hpp"
#include "emu/debug/session/session.hpp"

namespace gcn::debug {

WaveEnvironment Session::environment(const Focus& focus) {
  WaveEnvironment environment(*debuggee_, debuggee_->view(focus.wave), types_, focus.frame);
  environment.set_lane(focus.lane.value_or(0));
  environment.set_history(remembered_);
  return environment;
}

Reading Session::read(std::string_view expression, const Focus& focus) {
  return read(parse_expression(expression), focus);
}

Reading Session::read(const Value& located, const Focus& focus) {
  return read(Expression{.literal = located}, focus);
}

Reading Session::read_or_explain(std::string_view expression, const Focus& focus) try {
  return read(expression, focus);
} catch (const Error& error) {
  return {.values = {{.problem = error.what()}}};
}

Reading Session::read(const Expression& expression, const Focus& focus) {
  WaveEnvironment names = environment(focus);
  return take_reading(expression, names, focus.lane, debuggee_->lanes_of(focus.wave),
                      debuggee_->view(focus.wave).wave.exec());
}

Value Session::locate(std::string_view expression, const Focus& focus) {
  const Expression parsed = parse_expression(expression);
  WaveEnvironment names = environment(focus);
  const emu::LaneMask active = debuggee_->view(focus.wave).wave.exec() & debuggee_->lanes_of(focus.wave);
  const emu::LaneMask lanes = focus.lane ? emu::lane_bit(*focus.lane) : active != 0 ? active : 1;
  std::optional<Value> first;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    names.set_lane(lane);
    const Value value = evaluate(parsed, names);
    if (!first) first = value;
    if (value.location != first->location || (!value.location && value.bytes != first->bytes)) {
      throw Error("'{}' differs from lane to lane; choose one with 'lane N'", expression);
    }
  });
  return *first;
}

void Session::assign(std::string_view target, std::string_view value, const Focus& focus) {
  struct Write {
    unsigned lane;
    Location location;
    std::vector<std::byte> bytes;
  };
  const Expression target_expression = parse_expression(target);
  const Expression value_expression = parse_expression(value);
  WaveEnvironment names = environment(focus);
  std::vector<Write> writes;
  const auto plan_write = [&](unsigned lane) {
    names.set_lane(lane);
    // Loading the target shows that it exists, before any lane is changed.
    const Value old_value = load(evaluate(target_expression, names), names);
    if (!old_value.location)
      throw Error("'{}' is not in a register or in memory here, so it cannot be set", target);
    const Value given = load(evaluate(value_expression, names), names);
    const bool is_copy =
        given.type->size == old_value.type->size && !given.type->is_scalar() && !given.is_partly_missing();
    Write write{lane, debuggee_->resolve(*old_value.location),
                is_copy ? given.bytes : convert(given, *old_value.type).bytes};
    const bool is_shared = !differs_by_lane(write.location.space) || write.location.lane;
    for (const Write& earlier : writes) {
      if (!is_shared || earlier.location != write.location) continue;
      if (earlier.bytes == write.bytes) return;
      throw Error("'{}' differs from lane to lane; choose one with 'lane N'", value);
    }
    writes.push_back(std::move(write));
  };

  plan_write(focus.lane.value_or(0));
  if (!focus.lane && names.use().lane) {
    const emu::LaneMask lanes =
        names.use().source_variable ? debuggee_->lanes_of(focus.wave) : emu::kAllLanes;
    emu::for_each_lane(lanes & ~emu::lane_bit(0), plan_write);
  }
  for (Write& planned : writes) write(planned.location, std::move(planned.bytes), {focus.wave, planned.lane});
}

void Session::write(const Location& location, std::vector<std::byte> bytes, const Focus& focus) {
  debuggee_->write(focus.wave, focus.lane.value_or(0), location, std::move(bytes));
  ++generation_;
  if (location.space == Space::pc) focus_ = focus_on(focus_.wave, focus_.lane);
}

size_t Session::remember(Reading reading) {
  for (LaneValue& lane : reading.values) {
    if (lane.value) lane.value->location.reset();
  }
  remembered_.push_back(std::move(reading.values));
  return remembered_.size();
}

}  // namespace gcn::debug
