// The device, its settings, and its one context.
#include <fmt/format.h>

#include <cstring>
#include <vector>

#include "emu/hip/device.hpp"
#include "emu/hip/graph.hpp"
#include "emu/hip/module.hpp"
#include "emu/hip/stream.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::hip {
namespace {

constexpr std::string_view kBusId = "0000:00:00.0";

/// They tune a card, and change nothing here.
struct Hints {
  unsigned device_flags = 0;
  int cache_preference = 0;
  /// The stack, printf's buffer and the heap. The last two grow as they are used.
  std::array<size_t, 3> limits{1024, size_t{1} << 20, size_t{8} << 20};
};

Hints& hints() {
  static Hints all;
  return all;
}

size_t& limit_numbered(int limit) {
  require(limit >= 0 && limit < std::ssize(hints().limits), Status::UnsupportedLimit, "there is no limit {}",
          limit);
  return hints().limits[limit];
}

void* the_context() { return &hints(); }

void check_context(const void* context) {
  require(context == the_context(), Status::InvalidContext, "it is not the device's context");
}

std::vector<void*>& context_stack() {
  thread_local std::vector<void*> stack{the_context()};
  return stack;
}

void set_device_flags(unsigned flags) {
  constexpr unsigned kSchedule = 7;
  require_flags(flags, 0x1f);
  require(std::popcount(flags & kSchedule) <= 1, Status::InvalidValue,
          "{:#x} asks for several ways of waiting", flags);
  hints().device_flags = flags & kSchedule;
}

[[noreturn]] void refuse_peer(int number) {
  throw Error{Status::InvalidDevice, fmt::format("device {} is no peer: there is only one device", number)};
}

}  // namespace

GCN_HIP_CALL hipInit(unsigned flags) {
  return call(__func__, [&] { require_flags(flags, 0); });
}
GCN_HIP_CALL hipGetDeviceCount(int* count) {
  return call(__func__, [&] { given(count) = 1; });
}
GCN_HIP_CALL hipGetDevice(int* number) {
  return call(__func__, [&] { given(number) = 0; });
}
GCN_HIP_SYNONYM(hipCtxGetDevice, hipGetDevice);
GCN_HIP_CALL hipSetDevice(int number) {
  return call(__func__, [&] { check_device(number); });
}

GCN_HIP_CALL hipDeviceGet(int* handle, int number) {
  return call(__func__, [&] {
    given(handle);
    check_device(number);
    *handle = 0;
  });
}

GCN_HIP_CALL hipChooseDevice(int* number, const char* properties) {
  return call(__func__, [&] {
    given(properties, "the properties");
    given(number) = 0;
  });
}
GCN_HIP_SYNONYM(hipChooseDeviceR0600, hipChooseDevice);
GCN_HIP_SYNONYM(hipChooseDeviceR0000, hipChooseDevice);

GCN_HIP_CALL hipSetValidDevices(const int* numbers, int count) {
  return call(__func__, [&] {
    require(count == 0 || (count == 1 && numbers != nullptr), Status::InvalidValue,
            "the list must have one device, or none");
    if (count == 1) check_device(*numbers);
  });
}

GCN_HIP_CALL hipDeviceGetPCIBusId(char* text, int room, int number) {
  return call(__func__, [&] {
    check_device(number);
    if (text != nullptr && room > 0) text[kBusId.copy(text, room - 1)] = '\0';
    require(text != nullptr && room > std::ssize(kBusId), Status::InvalidValue,
            "the id needs room for {} characters", kBusId.size() + 1);
  });
}

GCN_HIP_CALL hipDeviceGetByPCIBusId(int* number, const char* text) {
  return call(__func__, [&] {
    const std::string_view id = &given(text, "the id");
    require(id.starts_with(kBusId.substr(0, kBusId.find('.'))), Status::InvalidValue,
            "no device has the id '{}'", id);
    given(number) = 0;
  });
}

GCN_HIP_CALL hipDeviceSynchronize() {
  return call(__func__, [] {
    for (const auto& [handle, stream] : Handles<Stream>::all()) {
      if (stream->capture) stream->wait();
    }
    wait_for_device();
  });
}
GCN_HIP_SYNONYM(hipCtxSynchronize, hipDeviceSynchronize);

GCN_HIP_CALL hipDeviceReset() {
  return call(__func__, [] {
    scheduler().wait_for_all();
    Handles<Stream>::all().clear();
    forget_all_allocations();
    for (const auto& [handle, module] : Handles<Module>::all()) module->unload();
    hints() = {};
    device_fault() = Status::Success;
  });
}

GCN_HIP_CALL hipSetDeviceFlags(unsigned flags) {
  return call(__func__, [&] { set_device_flags(flags); });
}
GCN_HIP_CALL hipGetDeviceFlags(unsigned* flags) {
  return call(__func__, [&] { given(flags) = hints().device_flags; });
}
GCN_HIP_SYNONYM(hipCtxGetFlags, hipGetDeviceFlags);

GCN_HIP_CALL hipDeviceGetLimit(size_t* value, int limit) {
  return call(__func__, [&] { given(value) = limit_numbered(limit); });
}

GCN_HIP_CALL hipDeviceSetLimit(int limit, size_t value) {
  return call(__func__, [&] {
    require(limit != 0 || value <= emu::kDynamicStackBytes, Status::InvalidValue,
            "a thread's stack has at most {} bytes", emu::kDynamicStackBytes);
    limit_numbered(limit) = value;
  });
}

GCN_HIP_CALL hipDeviceSetCacheConfig(int preference) {
  return call(__func__, [&] {
    require(preference >= 0 && preference <= 3, Status::InvalidValue, "{} is no hipFuncCache_t", preference);
    hints().cache_preference = preference;
  });
}
GCN_HIP_SYNONYM(hipCtxSetCacheConfig, hipDeviceSetCacheConfig);
GCN_HIP_CALL hipDeviceGetCacheConfig(int* preference) {
  return call(__func__, [&] { given(preference) = hints().cache_preference; });
}
GCN_HIP_SYNONYM(hipCtxGetCacheConfig, hipDeviceGetCacheConfig);

// A bank has four bytes, whatever is asked for.
GCN_HIP_CALL hipDeviceSetSharedMemConfig(int width) {
  return call(__func__, [&] {
    require(width >= 0 && width <= 2, Status::InvalidValue, "{} is no hipSharedMemConfig", width);
  });
}
GCN_HIP_SYNONYM(hipCtxSetSharedMemConfig, hipDeviceSetSharedMemConfig);
GCN_HIP_CALL hipDeviceGetSharedMemConfig(int* width) {
  return call(__func__, [&] { given(width) = 1; });
}
GCN_HIP_SYNONYM(hipCtxGetSharedMemConfig, hipDeviceGetSharedMemConfig);

GCN_HIP_CALL hipDeviceCanAccessPeer(int* can, int number, int peer) {
  return call(__func__, [&] {
    given(can) = 0;
    check_device(number);
    check_device(peer);
  });
}
GCN_HIP_CALL hipDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  return call(__func__, [&] { refuse_peer(peer); });
}
GCN_HIP_CALL hipDeviceDisablePeerAccess(int peer) {
  return call(__func__, [&] { refuse_peer(peer); });
}
GCN_HIP_CALL hipDeviceGetP2PAttribute(int* /*value*/, int /*attribute*/, int /*source*/, int peer) {
  return call(__func__, [&] { refuse_peer(peer); });
}

GCN_HIP_CALL hipCtxCreate(void** context, unsigned /*hints*/, int number) {
  return call(__func__, [&] {
    require(number == 0, Status::InvalidValue, "there is only device 0, not {}", number);
    context_stack().push_back(given(context) = the_context());
  });
}

GCN_HIP_CALL hipCtxDestroy(void* context) {
  return call(__func__, [&] {
    require(context == the_context(), Status::InvalidValue, "it is not the device's context");
    if (!context_stack().empty()) context_stack().pop_back();
  });
}

GCN_HIP_CALL hipCtxPushCurrent(void* context) {
  return call(__func__, [&] {
    check_context(context);
    context_stack().push_back(context);
  });
}

GCN_HIP_CALL hipCtxPopCurrent(void** context) {
  return call(__func__, [&] {
    require(!context_stack().empty(), Status::InvalidContext, "the thread has no context");
    if (context != nullptr) *context = the_context();
    context_stack().pop_back();
  });
}

GCN_HIP_CALL hipCtxSetCurrent(void* context) {
  return call(__func__, [&] {
    if (context != nullptr) check_context(context);
    if (!context_stack().empty()) context_stack().pop_back();
    if (context != nullptr) context_stack().push_back(context);
  });
}

GCN_HIP_CALL hipCtxGetCurrent(void** context) {
  return call(__func__, [&] { given(context) = the_context(); });
}

GCN_HIP_CALL hipDevicePrimaryCtxRetain(void** context, int number) {
  return call(__func__, [&] {
    check_device(number);
    given(context) = the_context();
  });
}
// The context lasts as long as the process.
GCN_HIP_SYNONYM(hipDevicePrimaryCtxRelease, hipSetDevice);

GCN_HIP_CALL hipDevicePrimaryCtxReset(int number) {
  const Status status = hipSetDevice(number);
  return status != Status::Success ? status : hipDeviceReset();
}

GCN_HIP_CALL hipDevicePrimaryCtxGetState(int number, unsigned* flags, int* is_active) {
  return call(__func__, [&] {
    check_device(number);
    given(flags) = hints().device_flags;
    given(is_active) = 1;
  });
}

GCN_HIP_CALL hipDevicePrimaryCtxSetFlags(int number, unsigned /*flags*/) {
  return call(__func__, [&] {
    check_device(number);
    throw Error{Status::ContextAlreadyInUse, "the context is always active; use hipSetDeviceFlags"};
  });
}

}  // namespace gcn::hip
