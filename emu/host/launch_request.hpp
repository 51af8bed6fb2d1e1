#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "emu/runtime/image.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::host {

/// A launch as the host program has asked for it.
struct LaunchRequest {
  std::shared_ptr<emu::Module> module;
  /// Of the module's program.
  const isa::Kernel* kernel = nullptr;
  emu::LaunchShape shape;
  std::vector<emu::Argument> arguments;
  /// By the number of the argument. A saved launch needs them.
  std::map<size_t, emu::ImageLayout> images;
  std::map<size_t, emu::SamplerState> samplers;

  // These may be empty. They are called with the device locked, and the API not.
  std::function<void(emu::Launch&)> before_start;
  std::function<void(const emu::Finding&)> on_fault;
  /// Whether the host's own code can store to a guest address while the launch runs.
  std::function<bool(uint64_t)> host_can_store_at;
};

}  // namespace gcn::host
