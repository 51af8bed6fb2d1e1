#include "emu/exec/dispatch.hpp"

#include <algorithm>

namespace gcn::emu {

uint32_t Dispatch::vgprs_per_wave() const {
  const uint32_t allocated = occupancy_of(target, demand()).limit(Resource::vgprs).allocated;
  return target.agprs == isa::AgprFile::unified ? std::min(allocated, accum_offset) : allocated;
}

uint32_t Dispatch::agprs_per_wave() const {
  const uint32_t allocated = occupancy_of(target, demand()).limit(Resource::vgprs).allocated;
  if (target.agprs == isa::AgprFile::unified) return std::min(allocated - vgprs_per_wave(), isa::kAgprCount);
  return target.agprs == isa::AgprFile::separate ? allocated : 0;
}

Dim3 Dispatch::group_counts() const {
  const auto count = [this](size_t d) { return grid[d] == 0 ? 0 : (grid[d] - 1) / group[d] + 1; };
  return {count(0), count(1), count(2)};
}

uint64_t Dispatch::total_groups() const {
  const Dim3 counts = group_counts();
  uint64_t total = 0;
  return __builtin_mul_overflow(uint64_t{counts[0]} * counts[1], counts[2], &total) ? UINT64_MAX : total;
}

Dim3 Dispatch::group_id(uint64_t number) const { return coordinates_of(number, group_counts()); }

uint64_t Dispatch::group_number(const Dim3& id) const {
  const Dim3 counts = group_counts();
  return (uint64_t{id[2]} * counts[1] + id[1]) * counts[0] + id[0];
}

Dim3 Dispatch::size_of_group(const Dim3& id) const {
  const auto size = [&](size_t d) { return std::min(group[d], grid[d] - id[d] * group[d]); };
  return {size(0), size(1), size(2)};
}

Dim3 Dispatch::local_id(const Dim3& workgroup, uint32_t wave, unsigned lane) const {
  return coordinates_of(wave * kWaveSize + lane, size_of_group(workgroup));
}

}  // namespace gcn::emu
