// Copies and fills.
#include "emu/hip/calls/transfers.hpp"

#include "emu/hip/device.hpp"
#include "emu/hip/module.hpp"
#include "emu/hip/stream.hpp"

namespace gcn::hip {
namespace {

enum class Wait : bool { no, yes };

// As with AMD's runtime, a transfer of pageable memory is never asynchronous, and from HIP 6 on one that
// stays on the device always is.
void submit_transfer(Operation transfer, const Place& one, const Place& other, Stream* handle, Wait wait) {
  const std::shared_ptr<Stream> stream = Stream::from(handle);
  // Waiting for a captured stream is the graver mistake, so it comes first.
  if (stream == Stream::legacy()) stream->predecessors();
  if (wait == Wait::yes && !stream->capture) refuse_during_capture();
  stream->enqueue(std::move(transfer));
  if (stream->capture || one.bytes == nullptr) return;
  const bool is_pageable = one.address == 0 || other.address == 0;
  if (is_pageable || (wait == Wait::yes && (one.is_hosts || other.is_hosts || major_version() == 5)))
    stream->wait();
}

void submit(const Copy& copy, Stream* stream, Wait wait) {
  submit_transfer(copy, copy.destination, copy.source, stream, wait);
}
void submit(const Fill& fill, Stream* stream, Wait wait) {
  submit_transfer(fill, fill.destination, fill.destination, stream, wait);
}

void* part_of_symbol(const void* symbol, size_t size, size_t offset) {
  const Variable variable = variable_for(symbol);
  require(offset <= variable.size && size <= variable.size - offset, Status::InvalidValue,
          "{} bytes at offset {} leave a variable of {}", size, offset, variable.size);
  return static_cast<std::byte*>(variable.pointer) + offset;
}

void check_symbol_kind(CopyKind kind, CopyKind with_host) {
  require(kind == with_host || kind >= CopyKind::device_to_device, Status::InvalidMemcpyDirection,
          "a variable is on the device, which the kind of copy contradicts");
}

template <class Side>
PitchedPointer memory_of(const Side& side, size_t width, size_t height) {
  require(side.memory_type != number_of(MemoryType::array), Status::NotSupported,
          "gcnemu has no arrays or textures");
  return {side.memory_type == number_of(MemoryType::host) ? side.host : side.device,
          side.pitch != 0 ? side.pitch : width, width, height};
}

Copy copy_of(const DriverCopy2D& copy) {
  return Copy::of({.source_position = {copy.source.x, copy.source.y, 0},
                   .source = memory_of(copy.source, copy.width, copy.height),
                   .destination_position = {copy.destination.x, copy.destination.y, 0},
                   .destination = memory_of(copy.destination, copy.width, copy.height),
                   .extent = {copy.width, copy.height, 1},
                   .kind = CopyKind::by_pointers});
}

template <class Number>
Copy copy_of(const DriverCopy3D<Number>& copy) {
  const auto memory = [&](const auto& side) {
    return memory_of(side, copy.width, side.height != 0 ? side.height : copy.height);
  };
  return Copy::of({.source_position = {copy.source.x, copy.source.y, copy.source.z},
                   .source = memory(copy.source),
                   .destination_position = {copy.destination.x, copy.destination.y, copy.destination.z},
                   .destination = memory(copy.destination),
                   .extent = {copy.width, copy.height, copy.depth},
                   .kind = CopyKind::by_pointers});
}

Fill fill_of(void* to, unsigned value, unsigned element_size, size_t width, size_t height = 1,
             size_t pitch = 0) {
  return Fill::of({to, element_size, height, pitch, value, width});
}

Fill fill_of(const PitchedPointer& memory, int value, const Position& extent) {
  require(extent.z <= 1 || extent.y <= memory.height, Status::InvalidValue, "{} rows leave a slice of {}",
          extent.y, memory.height);
  return Fill::of({memory.pointer, 1, extent.y, memory.pitch, static_cast<unsigned>(value), extent.x},
                  extent.z, memory.pitch * memory.height);
}

Copy copy_between_peers(void* to, int to_device, const void* from, int from_device, size_t size) {
  check_device(to_device);
  check_device(from_device);
  return Copy::of(to, from, size, CopyKind::device_to_device);
}

}  // namespace

Copy copy_to_symbol(const void* symbol, const void* from, size_t size, size_t offset, CopyKind kind) {
  void* const to = part_of_symbol(symbol, size, offset);
  check_symbol_kind(kind, CopyKind::host_to_device);
  return Copy::of(to, from, size, kind);
}

Copy copy_from_symbol(void* to, const void* symbol, size_t size, size_t offset, CopyKind kind) {
  const void* const from = part_of_symbol(symbol, size, offset);
  check_symbol_kind(kind, CopyKind::device_to_host);
  return Copy::of(to, from, size, kind);
}

Copy driver_copy(const void* description) {
  if (major_version() == 5)
    return copy_of(given(static_cast<const DriverCopy3D<uint32_t>*>(description), "the description"));
  return copy_of(given(static_cast<const DriverCopy3D<size_t>*>(description), "the description"));
}

// Each transfer has two calls: NAME, and NAMEAsync, which also takes a stream.
#define GCN_WITH_STREAM(...) (__VA_ARGS__, Stream * stream)
#define GCN_HIP_TRANSFER(name, parameters, transfer)                         \
  GCN_HIP_CALL name parameters {                                             \
    return call(#name, [&] { submit(transfer, nullptr, Wait::yes); });       \
  }                                                                          \
  GCN_HIP_CALL name##Async GCN_WITH_STREAM parameters {                      \
    return call(#name "Async", [&] { submit(transfer, stream, Wait::no); }); \
  }                                                                          \
  static_assert(true)

// clang-format off
GCN_HIP_TRANSFER(hipMemcpy, (void* to, const void* from, size_t size, CopyKind kind), Copy::of(to, from, size, kind));
GCN_HIP_TRANSFER(hipMemcpyHtoD, (void* to, const void* from, size_t size),
                 Copy::of(to, from, size, CopyKind::host_to_device));
GCN_HIP_TRANSFER(hipMemcpyDtoH, (void* to, const void* from, size_t size),
                 Copy::of(to, from, size, CopyKind::device_to_host));
GCN_HIP_TRANSFER(hipMemcpyDtoD, (void* to, const void* from, size_t size),
                 Copy::of(to, from, size, CopyKind::device_to_device));
GCN_HIP_TRANSFER(hipMemcpyPeer, (void* to, int to_device, const void* from, int from_device, size_t size),
                 copy_between_peers(to, to_device, from, from_device, size));
GCN_HIP_TRANSFER(hipMemcpyToSymbol, (const void* symbol, const void* from, size_t size, size_t offset, CopyKind kind),
                 copy_to_symbol(symbol, from, size, offset, kind));
GCN_HIP_TRANSFER(hipMemcpyFromSymbol, (void* to, const void* symbol, size_t size, size_t offset, CopyKind kind),
                 copy_from_symbol(to, symbol, size, offset, kind));
GCN_HIP_TRANSFER(hipMemcpy2D, (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                               size_t height, CopyKind kind),
                 Copy::of(to, to_pitch, from, from_pitch, width, height, kind));
GCN_HIP_TRANSFER(hipMemcpyParam2D, (const DriverCopy2D* copy), copy_of(given(copy, "the description")));
GCN_HIP_TRANSFER(hipMemcpy3D, (const CopyParameters* copy), Copy::of(given(copy, "the description")));
GCN_HIP_TRANSFER(hipDrvMemcpy3D, (const void* description), driver_copy(description));

GCN_HIP_TRANSFER(hipMemset, (void* to, int value, size_t size), fill_of(to, value, 1, size));
GCN_HIP_TRANSFER(hipMemsetD8, (void* to, uint8_t value, size_t count), fill_of(to, value, 1, count));
GCN_HIP_TRANSFER(hipMemsetD16, (void* to, uint16_t value, size_t count), fill_of(to, value, 2, count));
GCN_HIP_TRANSFER(hipMemsetD32, (void* to, int value, size_t count), fill_of(to, value, 4, count));
GCN_HIP_TRANSFER(hipMemset2D, (void* to, size_t pitch, int value, size_t width, size_t height),
                 fill_of(to, value, 1, width, height, pitch));
GCN_HIP_TRANSFER(hipMemset3D, (PitchedPointer to, int value, Position extent), fill_of(to, value, extent));
// clang-format on

GCN_HIP_SYNONYM(hipDrvMemcpy2DUnaligned, hipMemcpyParam2D);

GCN_HIP_CALL hipMemcpyWithStream(void* to, const void* from, size_t size, CopyKind kind, Stream* handle) {
  return call(__func__, [&] {
    const std::shared_ptr<Stream> stream = Stream::from(handle);
    stream->enqueue(Copy::of(to, from, size, kind));
    stream->wait();
  });
}

GCN_HIP_PER_THREAD_TWIN(hipMemcpy);
GCN_HIP_PER_THREAD_TWIN(hipMemcpyAsync);
GCN_HIP_PER_THREAD_TWIN(hipMemcpyToSymbol);
GCN_HIP_PER_THREAD_TWIN(hipMemcpyToSymbolAsync);
GCN_HIP_PER_THREAD_TWIN(hipMemcpyFromSymbol);
GCN_HIP_PER_THREAD_TWIN(hipMemcpyFromSymbolAsync);
GCN_HIP_PER_THREAD_TWIN(hipMemcpy2D);
GCN_HIP_PER_THREAD_TWIN(hipMemcpy2DAsync);
GCN_HIP_PER_THREAD_TWIN(hipMemcpy3D);
GCN_HIP_PER_THREAD_TWIN(hipMemcpy3DAsync);
GCN_HIP_PER_THREAD_TWIN(hipMemset);
GCN_HIP_PER_THREAD_TWIN(hipMemsetAsync);
GCN_HIP_PER_THREAD_TWIN(hipMemset2D);
GCN_HIP_PER_THREAD_TWIN(hipMemset2DAsync);
GCN_HIP_PER_THREAD_TWIN(hipMemset3D);
GCN_HIP_PER_THREAD_TWIN(hipMemset3DAsync);

}  // namespace gcn::hip
