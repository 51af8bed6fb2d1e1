#include "emu/profile/global_traffic.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "emu/state/address_space.hpp"

namespace gcn::profile {

void TouchedLines::add(const emu::Access& access) {
  const uint64_t bytes = emu::first_lanes(access.bytes);
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    const uint64_t number = access.address[lane] / kBytes;
    const unsigned first = access.address[lane] % kBytes;
    add(number, bytes << first);
    if (first + access.bytes > kBytes) add(number + 1, bytes >> (kBytes - first));
  });
}

void TouchedLines::add(uint64_t number, uint64_t bytes) {
  // Backwards, since a lane mostly shares its neighbour's line.
  const auto known =
      std::find_if(lines_.rbegin(), lines_.rend(), [&](const Line& line) { return line.number == number; });
  if (known == lines_.rend()) return lines_.push_back({number, bytes});
  known->bytes |= bytes;
}

uint64_t TouchedLines::count(uint32_t line_bytes) const {
  if (line_bytes == kBytes) return lines_.size();
  std::set<uint64_t> numbers;
  for (const Line& line : lines_) numbers.insert(line.number * kBytes / line_bytes);
  return numbers.size();
}

uint64_t TouchedLines::least(uint32_t line_bytes) const {
  uint64_t bytes = 0;
  for (const Line& line : lines_) bytes += std::popcount(line.bytes);
  return (bytes + line_bytes - 1) / line_bytes;
}

BufferMap::BufferMap(const emu::Module& module) : module_(module) {
  for (const isa::Symbol& symbol : module.program().object().symbols()) {
    if (symbol.kind == isa::Symbol::Kind::object && symbol.size != 0)
      variables_by_end_.emplace(symbol.address + symbol.size, &symbol);
  }
}

const isa::Symbol* BufferMap::variable_at(uint64_t address) const {
  if (!may_hold_variables(address)) return nullptr;
  const uint64_t offset = module_.to_object(address);
  const auto next = variables_by_end_.upper_bound(offset);
  return next != variables_by_end_.end() && next->second->address <= offset ? next->second : nullptr;
}

const emu::Region* BufferMap::region_at(uint64_t address) const {
  const emu::AddressSpace& memory = module_.device().memory();
  const emu::Region* live = memory.region_at(address);
  return live != nullptr ? live : memory.freed_at(address);
}

uint64_t BufferMap::start_of(uint64_t address) const {
  if (const isa::Symbol* variable = variable_at(address)) return module_.to_guest(variable->address);
  const emu::Region* region = region_at(address);
  return region != nullptr ? region->address : address;
}

void GroupTraffic::count_bytes(const emu::Access& access) {
  uint64_t start = 0;
  BufferProfile* buffer = nullptr;
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    if (const uint64_t own = map_.start_of(access.address[lane]); buffer == nullptr || start != own) {
      start = own;
      buffer = &buffers_[start];
    }
    if (access.reads()) buffer->bytes_read += access.bytes;
    if (access.writes()) buffer->bytes_written += access.bytes;
  });
}

void GroupTraffic::mark(const TouchedLines& touched, bool read) {
  for (const TouchedLines::Line& line : touched.lines()) {
    LineUse& use = lines_[line.number];
    use.touched |= line.bytes;
    if (read) use.read |= line.bytes;
  }
}

std::map<uint64_t, BufferProfile> GroupTraffic::by_buffer() const {
  std::map<uint64_t, BufferProfile> buffers = buffers_;
  const auto add = [&](uint64_t address, const LineUse& use, uint64_t bytes) {
    // A widened scalar load may run on into a variable that the kernel does not use.
    const auto buffer = buffers.find(map_.start_of(address));
    if (buffer == buffers.end()) return;
    buffer->second.group_bytes += std::popcount(use.touched & bytes);
    buffer->second.distinct_bytes_read += std::popcount(use.read & bytes);
  };
  for (const auto& [number, use] : lines_) {
    const uint64_t line = number * TouchedLines::kBytes;
    if (map_.may_hold_variables(line)) {
      for (unsigned byte = 0; byte < TouchedLines::kBytes; ++byte) add(line + byte, use, uint64_t{1} << byte);
    } else {
      add(line + std::countr_zero(use.touched), use, UINT64_MAX);
    }
  }
  return buffers;
}

}  // namespace gcn::profile
