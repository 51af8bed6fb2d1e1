// hipError_t.
#pragma once

#include <optional>

namespace gcn::hip {

// Each has its name after "hipError", its number, and what hipGetErrorString says of it.
#define GCN_HIP_ERRORS(X)                                                                                    \
  X(InvalidValue, 1, "invalid argument")                                                                     \
  X(OutOfMemory, 2, "out of memory")                                                                         \
  X(NotInitialized, 3, "initialization error")                                                               \
  X(Deinitialized, 4, "driver shutting down")                                                                \
  X(ProfilerDisabled, 5, "profiler disabled while using external profiling tool")                            \
  X(ProfilerNotInitialized, 6, "profiler is not initialized")                                                \
  X(ProfilerAlreadyStarted, 7, "profiler already started")                                                   \
  X(ProfilerAlreadyStopped, 8, "profiler already stopped")                                                   \
  X(InvalidConfiguration, 9, "invalid configuration argument")                                               \
  X(InvalidPitchValue, 12, "invalid pitch argument")                                                         \
  X(InvalidSymbol, 13, "invalid device symbol")                                                              \
  X(InvalidDevicePointer, 17, "invalid device pointer")                                                      \
  X(InvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                                         \
  X(InsufficientDriver, 35, "driver version is insufficient for runtime version")                            \
  X(MissingConfiguration, 52, "__global__ function call is not configured")                                  \
  X(PriorLaunchFailure, 53, "unspecified launch failure in prior launch")                                    \
  X(InvalidDeviceFunction, 98, "invalid device function")                                                    \
  X(NoDevice, 100, "no ROCm-capable device is detected")                                                     \
  X(InvalidDevice, 101, "invalid device ordinal")                                                            \
  X(InvalidImage, 200, "device kernel image is invalid")                                                     \
  X(InvalidContext, 201, "invalid device context")                                                           \
  X(ContextAlreadyCurrent, 202, "context is already current context")                                        \
  X(MapFailed, 205, "mapping of buffer object failed")                                                       \
  X(UnmapFailed, 206, "unmapping of buffer object failed")                                                   \
  X(ArrayIsMapped, 207, "array is mapped")                                                                   \
  X(AlreadyMapped, 208, "resource already mapped")                                                           \
  X(NoBinaryForGpu, 209, "no kernel image is available for execution on the device")                         \
  X(AlreadyAcquired, 210, "resource already acquired")                                                       \
  X(NotMapped, 211, "resource not mapped")                                                                   \
  X(NotMappedAsArray, 212, "resource not mapped as array")                                                   \
  X(NotMappedAsPointer, 213, "resource not mapped as pointer")                                               \
  X(ECCNotCorrectable, 214, "uncorrectable ECC error encountered")                                           \
  X(UnsupportedLimit, 215, "limit is not supported on this architecture")                                    \
  X(ContextAlreadyInUse, 216, "exclusive-thread device already in use by a different thread")                \
  X(PeerAccessUnsupported, 217, "peer access is not supported between these two devices")                    \
  X(InvalidKernelFile, 218, "invalid kernel file")                                                           \
  X(InvalidGraphicsContext, 219, "invalid OpenGL or DirectX context")                                        \
  X(InvalidSource, 300, "device kernel image is invalid")                                                    \
  X(FileNotFound, 301, "file not found")                                                                     \
  X(SharedObjectSymbolNotFound, 302, "shared object symbol not found")                                       \
  X(SharedObjectInitFailed, 303, "shared object initialization failed")                                      \
  X(OperatingSystem, 304, "OS call failed or operation not supported on this OS")                            \
  X(InvalidHandle, 400, "invalid resource handle")                                                           \
  X(IllegalState, 401, "the operation cannot be performed in the present state")                             \
  X(NotFound, 500, "named symbol not found")                                                                 \
  X(NotReady, 600, "device not ready")                                                                       \
  X(IllegalAddress, 700, "an illegal memory access was encountered")                                         \
  X(LaunchOutOfResources, 701, "too many resources requested for launch")                                    \
  X(LaunchTimeOut, 702, "the launch timed out and was terminated")                                           \
  X(PeerAccessAlreadyEnabled, 704, "peer access is already enabled")                                         \
  X(PeerAccessNotEnabled, 705, "peer access has not been enabled")                                           \
  X(SetOnActiveProcess, 708, "cannot set while device is active in this process")                            \
  X(ContextIsDestroyed, 709, "context is destroyed")                                                         \
  X(Assert, 710, "device-side assert triggered")                                                             \
  X(HostMemoryAlreadyRegistered, 712, "part or all of the requested memory range is already mapped")         \
  X(HostMemoryNotRegistered, 713, "pointer does not correspond to a registered memory region")               \
  X(LaunchFailure, 719, "unspecified launch failure")                                                        \
  X(CooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")                                 \
  X(NotSupported, 801, "operation not supported")                                                            \
  X(StreamCaptureUnsupported, 900, "operation not permitted when stream is capturing")                       \
  X(StreamCaptureInvalidated, 901, "operation failed due to a previous error during capture")                \
  X(StreamCaptureMerge, 902, "operation would result in a merge of separate capture sequences")              \
  X(StreamCaptureUnmatched, 903, "capture was not ended in the same stream as it began")                     \
  X(StreamCaptureUnjoined, 904, "capturing stream has unjoined work")                                        \
  X(StreamCaptureIsolation, 905, "dependency created on uncaptured work in another stream")                  \
  X(StreamCaptureImplicit, 906,                                                                              \
    "operation would make the legacy stream depend on a capturing blocking stream")                          \
  X(CapturedEvent, 907, "operation not permitted on an event last recorded in a capturing stream")           \
  X(StreamCaptureWrongThread, 908,                                                                           \
    "attempt to terminate a thread-local capture sequence from another thread")                              \
  X(GraphExecUpdateFailure, 910,                                                                             \
    "the graph update was not performed because it included changes which violated constraints specific to " \
    "instantiated graph update")                                                                             \
  X(Unknown, 999, "unknown error")                                                                           \
  X(RuntimeMemory, 1052, "runtime memory call returned error")                                               \
  X(RuntimeOther, 1053, "runtime call other than memory returned error")

enum class Status : int {
  Success = 0,
#define GCN_ENUMERATOR(name, number, text) name = (number),
  GCN_HIP_ERRORS(GCN_ENUMERATOR)
#undef GCN_ENUMERATOR
};

struct StatusWords {
  const char* name;
  const char* text;
};

constexpr std::optional<StatusWords> words_for(Status status) {
  switch (status) {
    case Status::Success: return StatusWords{"hipSuccess", "no error"};
#define GCN_CASE(name, number, text) \
  case Status::name: return StatusWords{"hipError" #name, text};
      GCN_HIP_ERRORS(GCN_CASE)
#undef GCN_CASE
  }
  return std::nullopt;
}

}  // namespace gcn::hip
