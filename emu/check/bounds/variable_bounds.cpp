#include "emu/check/bounds/variable_bounds.hpp"

#include <utility>

#include "isa/object/symbol_name.hpp"

namespace gcn::check {

VariableBounds VariableBounds::of_lds(const emu::Launch& launch) {
  VariableBounds bounds;
  for (const emu::LocalVariable& variable : launch.lds_variables()) {
    bounds.add({variable.offset, uint64_t{variable.offset} + variable.size, variable.name});
  }
  return bounds;
}

VariableBounds VariableBounds::of_module(const emu::Module& module) {
  VariableBounds bounds;
  for (const isa::Symbol& symbol : module.program().object().symbols()) {
    if (symbol.kind != isa::Symbol::Kind::object || symbol.name.ends_with(isa::kDescriptorSuffix)) continue;
    bounds.add({module.to_guest(symbol.address), module.to_guest(symbol.address + symbol.size),
                isa::demangled(symbol.name)});
  }
  return bounds;
}

// One that overlaps an earlier one is a second view of it.
void VariableBounds::add(Variable variable) {
  if (variable.begin >= variable.end || (!borders_.empty() && variable.begin < borders_.back())) return;
  borders_.insert(borders_.end(), {variable.begin, variable.end});
  variables_.push_back(std::move(variable));
}

const VariableBounds::Variable* VariableBounds::holder_of(uint64_t address, unsigned bytes) const {
  const auto found = std::ranges::upper_bound(variables_, address, {}, &Variable::end);
  return found != variables_.end() && found->begin <= address && address + bytes <= found->end ? &*found
                                                                                               : nullptr;
}

std::optional<VariableBounds::Overrun> VariableBounds::find_overrun(const emu::Access& access) const {
  const auto is_active = [performed = access.performed()](int lane) {
    return static_cast<unsigned>(lane) < emu::kWaveSize && emu::has_lane(performed, lane);
  };
  const auto step_at = [&](int lane, int direction) {
    return access.address[lane + direction] - access.address[lane];
  };
  std::optional<Overrun> smallest;
  for (const int direction : {1, -1}) {
    for (int last = 0; last < static_cast<int>(emu::kWaveSize); ++last) {
      if (!is_active(last - direction) || !is_active(last) || !is_active(last + direction)) continue;
      const uint64_t step = step_at(last, direction);
      const Variable* variable = holder_of(access.address[last], access.bytes);
      const auto is_inside = [&](int lane) {
        return holder_of(access.address[lane], access.bytes) == variable;
      };
      if (variable == nullptr || step != step_at(last - direction, direction) ||
          !is_inside(last - direction) || is_inside(last + direction))
        continue;
      Overrun overrun{variable, static_cast<unsigned>(last + direction), 0};
      for (int lane = last; is_active(lane + direction) && step_at(lane, direction) == step;
           lane += direction) {
        overrun.lanes |= emu::lane_bit(lane + direction);
      }
      // Lanes that straddle two variables were meant for the one that has more of them.
      if (!smallest || std::popcount(overrun.lanes) < std::popcount(smallest->lanes)) smallest = overrun;
    }
  }
  return smallest;
}

}  // namespace gcn::check
