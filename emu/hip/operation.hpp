// What can be put into a stream or into a graph. Each is checked as it is made.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "emu/hip/abi.hpp"
#include "emu/hip/allocation.hpp"
#include "emu/host/command.hpp"
#include "emu/host/launch_request.hpp"

namespace gcn::hip {

struct Marker {};

struct KernelLaunch {
  /// `items` replaces the grid, which then counts workgroups no more.
  static KernelLaunch of(const KernelParameters& parameters, bool is_cooperative = false,
                         std::optional<Size3> items = std::nullopt);

  /// Its `arguments` and `extra` were the caller's, and are null.
  KernelParameters parameters;
  host::LaunchRequest request;
  /// Of a node, by LaunchAttribute's ids. They are hints.
  std::map<int, AttributeValue> attributes{};
};

struct Copy {
  static Copy of(const CopyParameters& parameters);
  static Copy of(void* to, const void* from, size_t size, CopyKind kind);
  static Copy of(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                 CopyKind kind);

  bool is_empty() const { return destination.bytes == nullptr; }
  bool has_direction_of(const Copy& other) const {
    return source.is_hosts == other.source.is_hosts && destination.is_hosts == other.destination.is_hosts;
  }

  CopyParameters parameters;
  /// Of the first byte.
  Place source{};
  Place destination{};
};

struct Fill {
  static Fill of(const FillParameters& parameters, size_t slices = 1, size_t slice_pitch = 0);

  FillParameters parameters;
  size_t slices;
  size_t slice_pitch;
  Place destination{};
};

struct HostFunction {
  HostFunctionParameters parameters{};
  /// Called in its place, if it is not empty.
  std::function<void()> wrapper{};
};

struct ChildGraph {
  std::shared_ptr<Graph> graph;
};

struct EventWait {
  std::shared_ptr<Event> event;
};

struct EventRecord {
  std::shared_ptr<Event> event;
};

/// The memory of a graph's allocation exists from the making of its node, and lasts as long as that.
struct GraphAllocation {
  AllocationParameters parameters;
  std::shared_ptr<Allocation> allocation;
  /// Its use count is that of the nodes which share the allocation.
  std::shared_ptr<char> nodes = std::make_shared<char>();
};

struct Free {
  std::shared_ptr<Allocation> allocation;
  bool is_in_graph = false;
};

/// hipStreamWaitValue.
struct ValueWait {
  Place place;
  std::function<bool(const std::byte*)> is_satisfied;
};

using Operation = std::variant<Marker, KernelLaunch, Copy, Fill, HostFunction, ChildGraph, EventWait,
                               EventRecord, GraphAllocation, Free, ValueWait>;

/// Hands it to the scheduler, to follow `after`. Gives the command at whose end it has ended.
host::CommandPointer schedule(const Operation& operation, host::Commands after);

/// For `schedule`.
host::Work work_for(const KernelLaunch& launch);
host::Work work_for(const Copy& copy);
host::Work work_for(const Fill& fill);

}  // namespace gcn::hip
