#include "emu/debug/session/reading.hpp"

#include <algorithm>
#include <bit>
#include <exception>

#include "emu/debug/error.hpp"
#include "emu/debug/expr/evaluate.hpp"

namespace gcn::debug {
namespace {

bool are_the_same(const LaneValue& a, const LaneValue& b) {
  return a.value && b.value ? a.value->bytes == b.value->bytes
                            : !a.value && !b.value && a.problem == b.problem;
}

}  // namespace

std::string dimmed(const std::string& text) { return "\x1b[2m" + text + "\x1b[0m"; }

std::string Reading::text(Format format, bool colour) const {
  constexpr size_t kNumbersPerLane = 16;
  std::string line;
  if (is_per_lane) {
    for (unsigned lane = 0; lane < values.size(); ++lane) {
      const bool is_pointer = values[lane].value && values[lane].value->type->is(Type::Kind::pointer);
      const std::string one =
          values[lane].text(is_pointer && format == Format::natural ? Format::hex : format, kNumbersPerLane);
      line += (lane == 0 ? "{" : ", ") + (colour && !emu::has_lane(active, lane) ? dimmed(one) : one);
    }
    line += "}";
    const emu::LaneMask inactive = emu::first_lanes(values.size()) & ~active;
    if (use.source_variable && inactive != 0)
      line += fmt::format(" (inactive: {})", emu::describe_lanes(inactive));
  } else {
    line = values.front().text(format);
  }
  return line;
}

Reading take_reading(const Expression& expression, WaveEnvironment& environment, std::optional<unsigned> lane,
                     emu::LaneMask work_items, emu::LaneMask active) {
  Reading reading{.active = active};
  std::exception_ptr first_error;
  size_t errors = 0;
  const auto add = [&](unsigned for_lane) {
    environment.set_lane(for_lane);
    try {
      reading.values.push_back({load(evaluate(expression, environment), environment)});
    } catch (const Unknowable& reason) {
      reading.values.push_back({.problem = reason.what()});
    } catch (const Error&) {
      if (errors++ == 0) first_error = std::current_exception();
      reading.values.push_back({.problem = "error"});
    }
  };

  add(lane.value_or(0));
  if (!lane && environment.use().lane) {
    const bool is_source = environment.use().source_variable;
    const unsigned count = is_source ? std::popcount(work_items) : emu::kWaveSize;
    for (unsigned next = 1; next < count; ++next) add(next);
    const auto agrees = [&](const LaneValue& other) { return are_the_same(other, reading.values.front()); };
    reading.is_per_lane = !is_source || !std::ranges::all_of(reading.values, agrees);
  }
  if (errors == reading.values.size()) std::rethrow_exception(first_error);
  if (!reading.is_per_lane) reading.values.resize(1);
  reading.use = environment.use();
  return reading;
}

}  // namespace gcn::debug
