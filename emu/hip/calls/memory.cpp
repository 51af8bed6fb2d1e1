// Allocating, registering and freeing.
#include "emu/hip/device.hpp"
#include "emu/hip/stream.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::hip {
namespace {

using Kind = Allocation::Kind;

void give_allocation(void** pointer, Kind kind, size_t size, unsigned flags = 0) {
  given(pointer) = nullptr;
  refuse_during_capture();
  if (size != 0) *pointer = allocate(kind, size, flags)->pointer();
}

void give_rows(void** pointer, size_t* pitch, size_t width, size_t height, size_t depth) {
  require(std::max({width, height, depth}) < emu::AddressSpace::kEnd &&
              static_cast<double>(width) * static_cast<double>(height) * static_cast<double>(depth) < 0x1p56,
          Status::OutOfMemory, "{} x {} x {} bytes are too many", width, height, depth);
  given(pitch) = round_up(width, kPitchAlignment);
  give_allocation(pointer, Kind::device, *pitch * height * depth);
}

// It waits for the device, since any kernel may be using the memory.
void free_now(const std::shared_ptr<Allocation>& allocation) {
  refuse_during_capture();
  scheduler().wait_for_all();
  forget(*allocation);
}

}  // namespace

GCN_HIP_CALL hipMalloc(void** pointer, size_t size) {
  return call(__func__, [&] { give_allocation(pointer, Kind::device, size); });
}

// The flags choose how a card's caches treat it. Here all memory is coherent.
GCN_HIP_CALL hipExtMallocWithFlags(void** pointer, size_t size, unsigned flags) {
  return call(__func__, [&] {
    constexpr unsigned kSignalMemory = 2;
    constexpr unsigned kLastFlag = 4;
    require(flags <= kLastFlag, Status::InvalidValue, "{:#x} is no flag of an allocation", flags);
    require(flags != kSignalMemory || size == sizeof(uint64_t), Status::InvalidValue, "a signal has 8 bytes");
    give_allocation(pointer, flags == kSignalMemory ? Kind::pinned : Kind::device, size, flags);
  });
}

GCN_HIP_CALL hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call(__func__, [&] { give_rows(pointer, pitch, width, height, 1); });
}

GCN_HIP_CALL hipMemAllocPitch(void** pointer, size_t* pitch, size_t width, size_t height, unsigned element) {
  return call(__func__, [&] {
    require(width > 0 && height > 0, Status::InvalidValue, "a size is 0");
    require(element == 4 || element == 8 || element == 16, Status::InvalidValue,
            "an element has 4, 8 or 16 bytes, not {}", element);
    give_rows(pointer, pitch, width, height, 1);
  });
}

GCN_HIP_CALL hipMalloc3D(PitchedPointer* memory, Position extent) {
  return call(__func__, [&] {
    given(memory) = {.width = extent.x, .height = extent.y};
    give_rows(&memory->pointer, &memory->pitch, extent.x, extent.y, extent.z);
  });
}

GCN_HIP_CALL hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  return call(__func__, [&] {
    constexpr unsigned kCoherentAndNot = 0xc000'0000;
    require_flags(flags, 0xf000'0007);
    require((flags & kCoherentAndNot) != kCoherentAndNot, Status::InvalidValue,
            "the flags ask for memory that is both coherent and not");
    give_allocation(pointer, Kind::pinned, size, flags);
  });
}
GCN_HIP_SYNONYM(hipHostAlloc, hipHostMalloc);
GCN_HIP_SYNONYM(hipExtHostAlloc, hipHostMalloc);
GCN_HIP_CALL hipMallocHost(void** pointer, size_t size) {
  return call(__func__, [&] { give_allocation(pointer, Kind::pinned, size); });
}
GCN_HIP_SYNONYM(hipMemAllocHost, hipMallocHost);

GCN_HIP_CALL hipMallocManaged(void** pointer, size_t size, unsigned flags) {
  return call(__func__, [&] {
    require(size > 0, Status::InvalidValue, "the size is 0");
    require(flags == 1 || flags == 2, Status::InvalidValue,
            "the flags must be hipMemAttachGlobal or hipMemAttachHost");
    give_allocation(pointer, Kind::managed, size, flags);
  });
}

GCN_HIP_CALL hipFree(void* pointer) {
  return call(__func__, [&] {
    if (pointer == nullptr) return;
    const std::shared_ptr<Allocation> allocation = allocation_to_free(pointer);
    require(allocation->kind != Kind::registered, Status::InvalidValue,
            "the memory is the host's own; use hipHostUnregister");
    free_now(allocation);
  });
}

GCN_HIP_CALL hipHostFree(void* pointer) {
  return call(__func__, [&] {
    if (pointer == nullptr) return;
    const std::shared_ptr<Allocation> allocation = allocation_to_free(pointer);
    require(allocation->kind == Kind::pinned || allocation->kind == Kind::managed, Status::InvalidValue,
            "the memory is not from hipHostMalloc");
    free_now(allocation);
  });
}
GCN_HIP_SYNONYM(hipFreeHost, hipHostFree);

GCN_HIP_CALL hipHostRegister(std::byte* pointer, size_t size, unsigned flags) {
  return call(__func__, [&] {
    require(pointer != nullptr && size > 0, Status::InvalidValue, "the pointer is null, or the size is 0");
    require_flags(flags, 0x8000'000f);
    require(is_hosts_memory(pointer, size), Status::InvalidValue,
            "the host has no memory at all of these {} bytes", size);
    register_host_memory(Kind::registered, {pointer, size}, flags, name_for_allocation());
  });
}

GCN_HIP_CALL hipHostUnregister(void* pointer) {
  return call(__func__, [&] {
    const std::shared_ptr<Allocation> allocation =
        allocation_at(&given(static_cast<char*>(pointer), "the pointer"));
    require(allocation && allocation->kind == Kind::registered && allocation->pointer() == pointer,
            Status::HostMemoryNotRegistered, "hipHostRegister has not been given {}", pointer);
    free_now(allocation);
  });
}

GCN_HIP_CALL hipHostGetDevicePointer(void** on_device, void* pointer, unsigned flags) {
  return call(__func__, [&] {
    const std::shared_ptr<Allocation> allocation = allocation_at(pointer);
    require_flags(flags, 0);
    require(allocation && allocation->kind != Kind::device, Status::InvalidValue,
            "{} is neither pinned nor registered", pointer);
    given(on_device) = pointer;
  });
}

GCN_HIP_CALL hipHostGetFlags(unsigned* flags, void* pointer) {
  return call(__func__, [&] {
    const std::shared_ptr<Allocation> allocation = allocation_at(pointer);
    require(allocation && allocation->kind == Kind::pinned, Status::InvalidValue,
            "{} is not from hipHostMalloc", pointer);
    given(flags) = allocation->flags;
  });
}

}  // namespace gcn::hip
