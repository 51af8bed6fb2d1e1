#include "emu/runtime/device.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

#include "emu/runtime/services/device_heap.hpp"
#include "emu/state/garbage.hpp"
#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

uint32_t chosen_compile_after() {
  const char* const variable = std::getenv("GCN_JIT");
  const std::string_view choice = variable != nullptr ? variable : "";
  if (choice.empty()) return Dispatch().compile_after;
  if (choice == "off") return UINT32_MAX;
  if (choice == "always") return 0;
  throw InputError(fmt::format("GCN_JIT is '{}'; it must be off or always", choice));
}

}  // namespace

Device::Device(const isa::Target& target, const DeviceSettings& settings)
    : settings_(settings),
      blank_{.target = target,
             .compute_units = settings.compute_units.value_or(target.compute_units),
             .max_steps = settings.max_steps,
             .threads = settings.threads,
             .simd = chosen_host_simd(),
             .compile_after = chosen_compile_after()},
      gds_(std::make_unique<Gds>()),
      heap_(std::make_unique<DeviceHeap>(*this)) {
  if (compute_units() == 0 || compute_units() > DeviceSettings::kMaxComputeUnits) {
    throw InputError(fmt::format("a device has from 1 to {} compute units, not {}",
                                 DeviceSettings::kMaxComputeUnits, compute_units()));
  }
  if (max_group_lds() > hardware_max_group_lds(target)) {
    throw InputError(fmt::format("the hardware of {} allows a workgroup {} bytes of LDS, not {}", target.name,
                                 hardware_max_group_lds(target), max_group_lds()));
  }
}

Device::~Device() = default;

uint32_t Device::max_group_lds() const {
  return settings_.max_group_lds.value_or(default_max_group_lds(target()));
}

Buffer* Device::buffer_at(uint64_t address) const {
  const Region* region = memory_.region_at(address);
  const auto found = region != nullptr ? buffers_.find(region->address) : buffers_.end();
  return found == buffers_.end() ? nullptr : found->second;
}

uint64_t Device::count_dispatch() { return derive_garbage_key(settings_.seed, dispatch_count_++); }

}  // namespace gcn::emu
