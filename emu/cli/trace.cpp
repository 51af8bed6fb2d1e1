#include "emu/cli/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <string_view>

#include "emu/runtime/launch.hpp"
#include "emu/semantics/memory/access.hpp"
#include "isa/codec/register_use.hpp"

namespace gcn::cli {
namespace {

constexpr size_t kChangesColumn = 72;
constexpr std::array<std::string_view, 4> kSpaceNames = {"lds", "gds", "global", "scratch"};

/// One number if the lanes agree, a formula if they step evenly, and else all of them.
template <class ValueOf>
std::string lane_values(emu::LaneMask lanes, ValueOf value_of) {
  std::vector<uint64_t> values;
  emu::for_each_lane(lanes, [&](unsigned lane) { values.push_back(value_of(lane)); });
  const auto first = static_cast<unsigned>(std::countr_zero(lanes));
  const uint64_t step = emu::has_lane(lanes >> 1, first) ? values[1] - values[0] : 0;
  bool is_even = step <= UINT32_MAX && values[0] >= step * first;
  emu::for_each_lane(lanes,
                     [&](unsigned lane) { is_even &= value_of(lane) == values[0] + step * (lane - first); });
  if (!is_even || (step != 0 && values.size() == 2)) return fmt::format("{{{:#x}}}", fmt::join(values, " "));
  if (step == 0) return fmt::format("{:#x}", values[0]);
  return fmt::format("{:#x} + {}*lane", values[0] - step * first, step);
}

std::string in_lanes(emu::LaneMask lanes) {
  return lanes == emu::kAllLanes ? "" : " in " + emu::describe_lanes(lanes);
}

std::string stored_values(const emu::Access& access) {
  std::vector<std::string> dwords;
  for (unsigned first = 0; first < access.bytes; first += sizeof(uint32_t)) {
    dwords.push_back(lane_values(access.performed(), [&](unsigned lane) {
      uint64_t value = 0;
      for (unsigned byte = std::min<unsigned>(access.bytes, first + sizeof(uint32_t)); byte-- > first;) {
        value = value << 8 | access.stored_byte(lane, byte);
      }
      return value;
    }));
  }
  return fmt::format("{}", fmt::join(dwords, ", "));
}

bool writes_vgpr(const isa::RegisterUse& use, size_t index) {
  const isa::RegisterRange one{isa::RegisterFile::vector, static_cast<uint16_t>(index)};
  return std::any_of(use.writes.begin(), use.writes.end(),
                     [&](const auto& range) { return range.overlaps(one); });
}

}  // namespace

emu::Observer* Trace::begin(emu::Launch& launch) {
  launch_ = &launch;
  site_texts_.clear();
  return this;
}

std::vector<emu::Finding> Trace::end(emu::Launch& /*launch*/, emu::Execution& /*execution*/) {
  // An instruction that faults gets no call of `after`.
  if (!line_.empty()) print_line();
  return {};
}

emu::Interest Trace::subscribe(const emu::Site& site) {
  const emu::SourcePlace place = launch_->locate({.pc = site.pc});
  const std::string line =
      place.line == 0
          ? ""
          : fmt::format("{}:{}  ", std::filesystem::path(place.file).filename().string(), place.line);
  site_texts_.resize(std::max<size_t>(site_texts_.size(), site.number + 1));
  site_texts_[site.number] = fmt::format("{:#06x}  {}{}", place.pc, line, place.instruction);
  return {.before = true, .accesses = true, .after = true};
}

void Trace::before(const emu::Running& now, const emu::Site& site) {
  line_ = fmt::format("({}) w{}  {}", fmt::join(now.wave.workgroup, ","), now.wave.index,
                      site_texts_[site.number]);
  old_.sgpr = now.wave.sgpr;
  old_.vgpr = now.wave.vgpr;
  old_.scc = now.wave.scc;
  old_.mode = now.wave.mode;
}

void Trace::on_access(const emu::Running& /*now*/, const emu::Site& /*site*/, const emu::Access& access) {
  const emu::LaneMask lanes = access.performed();
  if (access.writes() && lanes != 0) {
    const std::string addresses = lane_values(lanes, [&](unsigned lane) { return access.address[lane]; });
    const std::string effect =
        access.kind == emu::AccessKind::store ? "= " + stored_values(access) : "updated";
    changes_.push_back(fmt::format("{}[{}] {}{}", kSpaceNames[static_cast<size_t>(access.space)], addresses,
                                   effect, access.scalar ? "" : in_lanes(lanes)));
  }
  if (access.dropped.all() != 0) changes_.push_back("out of range" + in_lanes(access.dropped.all()));
}

void Trace::after(const emu::Running& now, const emu::Site& site) {
  add_vector_changes(now.wave, site);
  add_scalar_changes(now.wave);
  const isa::NamesInForce names =
      launch_->program().object().register_names().at(launch_->module().to_object(site.pc));
  for (std::string& change : changes_) change = names.apply_to(change);
  print_line();
}

void Trace::add_scalar_changes(const emu::Wave& wave) {
  for (uint16_t index = 0; index < wave.sgpr.size(); ++index) {
    const bool is_mask = index == isa::kVcc || index == isa::kExec;
    const uint64_t value = is_mask ? wave.sgpr_pair(index) : wave.sgpr[index];
    if (value != (is_mask ? old_.sgpr_pair(index) : old_.sgpr[index])) {
      const isa::RegisterRange range{isa::RegisterFile::scalar, index, static_cast<uint8_t>(is_mask ? 2 : 1)};
      changes_.push_back(fmt::format("{} = {:#x}", to_string(range), value));
    }
    if (is_mask) ++index;
  }
  if (wave.scc != old_.scc) changes_.push_back(fmt::format("scc = {:d}", wave.scc));
  if (wave.mode != old_.mode) changes_.push_back(fmt::format("mode = {:#x}", wave.mode.bits));
}

void Trace::add_vector_changes(const emu::Wave& wave, const emu::Site& site) {
  const isa::RegisterUse use = isa::register_use(launch_->device().target(), site.instruction);
  for (size_t index = 0; index < wave.vgpr.size(); ++index) {
    emu::LaneMask lanes = 0;
    for (unsigned lane = 0; lane < emu::kWaveSize; ++lane) {
      if (wave.vgpr[index][lane] != old_.vgpr[index][lane]) lanes |= emu::lane_bit(lane);
    }
    if (lanes == 0) continue;
    // A lane that got its old value again was written too.
    if (writes_vgpr(use, index) && !std::has_single_bit(lanes)) lanes |= old_.exec();
    const std::string values =
        lane_values(lanes, [&](unsigned lane) { return uint64_t{wave.vgpr[index][lane]}; });
    changes_.push_back(fmt::format("{} = {}{}", isa::vector_register_name(index), values, in_lanes(lanes)));
  }
}

void Trace::print_line() {
  if (changes_.empty()) {
    fmt::print("{}\n", line_);
  } else {
    fmt::print("{:<{}}  {}\n", line_, kChangesColumn, fmt::join(changes_, "; "));
  }
  line_.clear();
  changes_.clear();
}

}  // namespace gcn::cli
