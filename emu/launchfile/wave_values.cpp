#include "emu/launchfile/wave_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "isa/support/error.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

struct NamedRegister {
  std::string_view name;
  unsigned first;
  unsigned count;
};

constexpr std::array<NamedRegister, 7> kNamedRegisters = {{
    {"vcc", isa::kVcc, 2},
    {"vcc_lo", isa::kVcc, 1},
    {"vcc_hi", isa::kVcc + 1, 1},
    {"exec", isa::kExec, 2},
    {"exec_lo", isa::kExec, 1},
    {"exec_hi", isa::kExec + 1, 1},
    {"m0", isa::kM0, 1},
}};

[[noreturn]] void throw_unknown_name(const std::string& name, const Launch& launch) {
  std::vector<std::string> known;
  for (const PlacedArgument& placed : launch.arguments()) {
    if (!placed.name.empty()) known.push_back(placed.name);
  }
  known.insert(known.end(), {"argN", "vN", "sN", "vcc", "exec", "scc", "m0", "lds"});
  throw InputError(fmt::format("there is no '{}' to show; there are {}", name, fmt::join(known, ", ")));
}

}  // namespace

WaveValues::WaveValues(const PlacedArgument& local)
    : first_(local.lds_offset), count_(local.argument.local_bytes) {}

WaveValues::WaveValues(const std::string& name, const Launch& launch) {
  const std::string lower = to_lower(name);
  if (lower == "lds") return;
  if (lower == "scc") {
    place_ = Where::scc;
    return;
  }
  for (const NamedRegister& named : kNamedRegisters) {
    if (named.name != lower) continue;
    place_ = Where::scalar;
    first_ = named.first;
    count_ = named.count;
    return;
  }
  if (parse_register(lower)) {
    if (!launch.refusal()) check_allocated(name, launch.dispatch());
    return;
  }
  for (const LocalVariable& variable : launch.lds_variables()) {
    if (variable.name != name) continue;
    first_ = variable.offset;
    count_ = variable.size;
    return;
  }
  throw_unknown_name(name, launch);
}

bool WaveValues::parse_register(const std::string& name) {
  if (name.find_first_of("vsa") != 0) return false;
  std::string_view numbers = std::string_view(name).substr(1);
  if (numbers.starts_with('[') && numbers.ends_with(']')) numbers = numbers.substr(1, numbers.size() - 2);
  const std::vector<std::string_view> ends = split(numbers, ':');
  if (ends.size() > 2 || !std::all_of(ends.begin(), ends.end(), is_decimal)) return false;
  place_ = name.starts_with('s') ? Where::scalar : Where::vector;
  first_ = parse_unsigned(ends.front(), 0, UINT32_MAX);
  count_ = parse_unsigned(ends.back(), 0, UINT32_MAX) - first_ + 1;
  if (count_ != 1 && count_ != 2) throw InputError(fmt::format("'{}' must be one register or a pair", name));
  if (name.starts_with('a')) first_ += isa::kFirstAgpr;
  return true;
}

void WaveValues::check_allocated(const std::string& name, const Dispatch& dispatch) const {
  const Occupancy occupancy = occupancy_of(dispatch.target, dispatch.demand());
  const bool is_agpr = to_lower(name.front()) == 'a';
  const uint32_t sgprs = std::min(occupancy.limit(Resource::sgprs).allocated, dispatch.target.numbered_sgprs);
  const uint32_t allocated = is_agpr                   ? dispatch.agprs_per_wave()
                             : place_ == Where::vector ? dispatch.vgprs_per_wave()
                                                       : sgprs;
  if (first_ + count_ <= (is_agpr ? isa::kFirstAgpr : 0) + allocated) return;
  if (allocated == 0) throw InputError(fmt::format("there is no {}: the waves have no AGPRs", name));
  throw InputError(fmt::format("there is no {0}: each wave is allocated {1}0 to {1}{2}", name, name.front(),
                               allocated - 1));
}

Values WaveValues::read(const Wave& wave, std::span<const std::byte> lds) const {
  if (place_ == Where::lds) {
    const std::span<const std::byte> rest = lds.subspan(std::min(first_, lds.size()));
    return {ElementType::u32,
            {rest.begin(), rest.begin() + static_cast<ptrdiff_t>(std::min(count_, rest.size()))}};
  }
  Values values{count_ == 2 ? ElementType::u64 : ElementType::u32};
  const auto add = [&](uint32_t dword) {
    const auto bytes = std::as_bytes(std::span(&dword, 1));
    values.bytes.insert(values.bytes.end(), bytes.begin(), bytes.end());
  };
  if (place_ == Where::scc) {
    add(wave.scc ? 1 : 0);
    return values;
  }
  for (unsigned lane = 0; lane < (is_single() ? 1 : kWaveSize); ++lane) {
    for (uint64_t index = first_; index < first_ + count_; ++index) {
      add(is_single() ? wave.sgpr[index] : wave.vgpr[index][lane]);
    }
  }
  return values;
}

}  // namespace gcn::emu
