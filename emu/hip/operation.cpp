#include "emu/hip/operation.hpp"

#include <chrono>
#include <thread>

#include "emu/hip/device.hpp"
#include "emu/hip/graph.hpp"
#include "emu/hip/stream.hpp"

namespace gcn::hip {
namespace {

struct Scheduling {
  host::CommandPointer add(host::Work work) const { return scheduler().add(std::move(work), after, {}); }

  host::CommandPointer operator()(const Marker& /*marker*/) const { return add({}); }
  host::CommandPointer operator()(const GraphAllocation& /*allocation*/) const { return add({}); }
  host::CommandPointer operator()(const KernelLaunch& launch) const { return add(work_for(launch)); }
  host::CommandPointer operator()(const Copy& copy) const { return add(work_for(copy)); }
  host::CommandPointer operator()(const Fill& fill) const { return add(work_for(fill)); }
  host::CommandPointer operator()(const ChildGraph& child) const { return child.graph->schedule(after); }
  host::CommandPointer operator()(const EventRecord& record) const {
    return record.event->recorded = add({});
  }

  host::CommandPointer operator()(const EventWait& wait) {
    if (wait.event->recorded) after.push_back(wait.event->recorded);
    return add({});
  }

  // The command holds the memory until then, and races with any other that still uses it.
  host::CommandPointer operator()(const Free& free) const {
    if (free.is_in_graph) return add({});
    forget(*free.allocation);
    host::Work work = scheduler().transfer("hipFreeAsync", [kept = free.allocation] {});
    if (work.touched)
      work.touched->add(emu::AccessKind::store, free.allocation->address(), free.allocation->size);
    return add(std::move(work));
  }

  host::CommandPointer operator()(const HostFunction& function) const {
    const host::CommandPointer gate = add({.is_gate = true});
    const auto call_when_ready = [function, gate] {
      if (gate->progress() != host::Progress::ready) return;
      host::Runtime::get().callbacks().post([function, gate] {
        function.wrapper ? function.wrapper() : function.parameters.function(function.parameters.data);
        const host::ApiCall locked;
        scheduler().open(*gate);
      });
    };
    scheduler().listen(*gate, call_when_ready);
    call_when_ready();
    return gate;
  }

  host::CommandPointer operator()(const ValueWait& wait) const {
    const auto poll = [wait](const host::TimeSlice& /*slice*/) -> std::optional<host::Failure> {
      if (wait.is_satisfied(wait.place.bytes)) return host::Failure::none;
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      return std::nullopt;
    };
    return add({.run_slice = poll, .uses_host_memory = true});
  }

  host::Commands after;
};

}  // namespace

host::CommandPointer schedule(const Operation& operation, host::Commands after) {
  return std::visit(Scheduling{std::move(after)}, operation);
}

}  // namespace gcn::hip
