// The one device of a HIP program.
#pragma once

#include <atomic>

#include "emu/hip/call.hpp"
#include "emu/host/runtime.hpp"

namespace gcn::hip {

/// The first call chooses the chip, from the fat binaries that are registered by then.
emu::Device& device();
inline host::Scheduler& scheduler() { return host::Runtime::get().scheduler(); }

/// Throws unless that is the device's number.
void check_device(int number);

/// After a kernel's fault, every call that waits gives this status, until hipDeviceReset.
std::atomic<Status>& device_fault();
void throw_device_fault();
/// Throws after a fault.
void wait_for(const host::Commands& commands);
void wait_for_device();

}  // namespace gcn::hip
