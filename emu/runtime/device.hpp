#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>

#include "emu/exec/dispatch.hpp"
#include "emu/state/address_space.hpp"
#include "emu/state/data_share.hpp"
#include "isa/codec/target.hpp"

namespace gcn::emu {

class Buffer;
class DeviceHeap;

struct DeviceSettings {
  static constexpr uint32_t kMaxComputeUnits = 1024;
  static constexpr uint32_t kMaxThreads = 1024;

  /// Each of these two is the chip's own unless it is set.
  std::optional<uint32_t> compute_units;
  std::optional<uint32_t> max_group_lds;
  /// 0 for one per core.
  uint32_t threads = 0;
  uint64_t seed = 0;
  uint64_t max_steps = UINT64_MAX;
};

/// One emulated GPU. It must outlive its buffers, modules and launches.
/// It has no lock: none of them may be made or destroyed during a time slice of a launch.
class Device {
 public:
  /// Throws InputError for a setting that the chip cannot have, or a bad GCN_SIMD or GCN_JIT.
  explicit Device(const isa::Target& target, const DeviceSettings& settings = {});
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const isa::Target& target() const { return blank_.target; }
  const DeviceSettings& settings() const { return settings_; }
  uint32_t compute_units() const { return blank_.compute_units; }
  uint32_t max_group_lds() const;

  AddressSpace& memory() { return memory_; }
  const AddressSpace& memory() const { return memory_; }
  Gds& gds() { return *gds_; }
  DeviceHeap& heap() { return *heap_; }

  /// The buffer that holds a guest address; never a sub-buffer. Null for code and for no buffer.
  Buffer* buffer_at(uint64_t address) const;

  /// A dispatch with this device's part filled in.
  const Dispatch& blank_dispatch() const { return blank_; }
  /// Gives a seed for garbage that no earlier launch saw.
  uint64_t count_dispatch();
  uint64_t dispatch_count() const { return dispatch_count_; }
  /// For a saved launch, which must see the garbage that it saw in its program.
  void set_dispatch_count(uint64_t count) { dispatch_count_ = count; }

 private:
  friend class Buffer;

  DeviceSettings settings_;
  Dispatch blank_;
  AddressSpace memory_;
  std::unique_ptr<Gds> gds_;
  /// By the address at which they begin.
  std::unordered_map<uint64_t, Buffer*> buffers_;
  uint64_t dispatch_count_ = 0;
  /// Last, as it holds buffers.
  std::unique_ptr<DeviceHeap> heap_;
};

}  // namespace gcn::emu
