// What a pointer points to, and the advice that managed memory has been given.
#include <algorithm>
#include <span>

#include "emu/hip/device.hpp"
#include "emu/hip/stream.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::hip {
namespace {

using Advice = Allocation::Advice;

constexpr uint64_t kAdvicePage = 4096;
constexpr int kHostDevice = -1;

MemoryType type_of(const Allocation& allocation) {
  if (allocation.kind == Allocation::Kind::managed)
    return major_version() == 5 ? MemoryType::host : MemoryType::managed;
  return allocation.kind == Allocation::Kind::device ? MemoryType::device : MemoryType::host;
}

/// Programs ask this of any pointer, to learn what it is. So the error is an answer, and has no reason.
std::shared_ptr<Allocation> allocation_asked_about(const void* pointer, Status none = Status::InvalidValue) {
  std::shared_ptr<Allocation> allocation = allocation_at(pointer);
  if (!allocation) throw Error{none};
  return allocation;
}

void give_pointer_attribute(void* out, int attribute, void* pointer) {
  enum : int {
    kMemoryType = 2,
    kDevicePointer,
    kHostPointer,
    kSynchronous = 6,
    kId,
    kIsManaged,
    kDevice,
    kStart = 11,
    kSize,
    kIsMapped,
    kAccess = 16,
    kPool
  };
  given(static_cast<char*>(out));
  const std::shared_ptr<Allocation> allocation = allocation_asked_about(pointer);
  switch (attribute) {
    case kMemoryType: return store_bytes(out, number_of(type_of(*allocation)));
    case kDevicePointer: return store_bytes(out, pointer);
    case kHostPointer:
      if (allocation->kind == Allocation::Kind::device) throw Error{Status::InvalidValue};
      return store_bytes(out, pointer);
    case kSynchronous: return store_bytes(out, false);
    case kId: return store_bytes(out, static_cast<uint32_t>(allocation->id));
    case kIsManaged: return store_bytes(out, allocation->kind == Allocation::Kind::managed);
    case kDevice: return store_bytes(out, 0);
    case kStart: return store_bytes(out, allocation->pointer());
    case kSize: return store_bytes(out, static_cast<uint32_t>(allocation->size));
    case kIsMapped: return store_bytes(out, true);
    case kAccess: return store_bytes(out, allocation->flags);
    case kPool: return store_bytes(out, allocation->pool.get());
    default:
      throw Error{attribute > 0 && attribute < kPool ? Status::NotSupported : Status::InvalidValue,
                  fmt::format("a pointer has no attribute {}", attribute)};
  }
}

/// The advice of each page of a range.
std::vector<Advice*> pages_of(const void* pointer, size_t size) {
  const std::shared_ptr<Allocation> allocation = allocation_at(pointer);
  require(allocation && size > 0, Status::InvalidValue, "{} is in no allocation, or the size is 0", pointer);
  const uint64_t offset = reinterpret_cast<uint64_t>(pointer) - allocation->address();
  require(size <= allocation->size - offset, Status::InvalidValue,
          "{} bytes at offset {} leave an allocation of {}", size, offset, allocation->size);
  std::vector<Advice*> pages;
  for (uint64_t page = offset / kAdvicePage; page * kAdvicePage < offset + size; ++page)
    pages.push_back(&allocation->advice[page]);
  return pages;
}

void check_device_or_host(int number) {
  if (number != kHostDevice) check_device(number);
}

void give_range_attribute(int* out, size_t room, int attribute, const void* pointer, size_t size) {
  enum : int { kReadMostly = 1, kPreferred, kAccessedBy, kPrefetched, kCoherence = 100 };
  require(out != nullptr && room >= sizeof(int) && room % sizeof(int) == 0 &&
              (room == sizeof(int) || attribute == kAccessedBy),
          Status::InvalidValue, "the answer does not take {} bytes", room);
  const std::vector<Advice*> pages = pages_of(pointer, size);
  require(attribute == kCoherence || allocation_at(pointer)->kind == Allocation::Kind::managed,
          Status::InvalidValue, "the memory is not managed");
  const auto common = [&](auto Advice::* member, int otherwise) {
    const bool agree =
        std::ranges::all_of(pages, [&](const Advice* page) { return page->*member == pages[0]->*member; });
    return agree ? static_cast<int>(pages[0]->*member) : otherwise;
  };
  switch (attribute) {
    case kReadMostly: *out = common(&Advice::is_read_mostly, 0); return;
    case kPreferred: *out = common(&Advice::preferred_device, Advice::kNoDevice); return;
    case kPrefetched: *out = common(&Advice::prefetched_to, Advice::kNoDevice); return;
    case kCoherence:
      *out = allocation_at(pointer)->kind == Allocation::Kind::device ? 1
                                                                      : common(&Advice::is_coarse_grained, 2);
      return;
    case kAccessedBy: break;
    default: throw Error{Status::InvalidValue, fmt::format("a range has no attribute {}", attribute)};
  }
  std::vector<int> devices;
  if (common(&Advice::is_accessed_by_device, 0) != 0) devices.push_back(0);
  if (common(&Advice::is_accessed_by_host, 0) != 0) devices.push_back(kHostDevice);
  devices.resize(room / sizeof(int), Advice::kNoDevice);
  std::ranges::copy(devices, out);
}

}  // namespace

GCN_HIP_CALL hipPointerGetAttributes(PointerAttributes* attributes, void* pointer) {
  return call(__func__, [&] {
    given(attributes) = {.device = Advice::kNoDevice};
    if (major_version() > 5 && pointer != nullptr && !allocation_at(pointer)) {
      if (is_in_devices_range(reinterpret_cast<uint64_t>(pointer)))
        *attributes = {number_of(MemoryType::device), 0, pointer};
      return;
    }
    const std::shared_ptr<Allocation> allocation = allocation_asked_about(pointer);
    *attributes = {number_of(type_of(*allocation)),
                   0,
                   pointer,
                   allocation->kind != Allocation::Kind::device ? pointer : nullptr,
                   allocation->kind == Allocation::Kind::managed,
                   allocation->flags};
  });
}

GCN_HIP_CALL hipPointerGetAttribute(void* out, int attribute, void* pointer) {
  return call(__func__, [&] { give_pointer_attribute(out, attribute, pointer); });
}

GCN_HIP_CALL hipDrvPointerGetAttributes(unsigned count, const int* attributes, void** out, void* pointer) {
  return call(__func__, [&] {
    require(count > 0 && attributes != nullptr && out != nullptr, Status::InvalidValue,
            "a list is empty or null");
    for (unsigned index = 0; index < count; ++index)
      give_pointer_attribute(out[index], attributes[index], pointer);
  });
}

GCN_HIP_CALL hipMemGetAddressRange(void** start, size_t* size, void* pointer) {
  return call(__func__, [&] {
    const std::shared_ptr<Allocation> allocation = allocation_asked_about(pointer, Status::NotFound);
    if (start != nullptr) *start = allocation->pointer();
    if (size != nullptr) *size = allocation->size;
  });
}

GCN_HIP_CALL hipMemPtrGetInfo(void* pointer, size_t* size) {
  return call(__func__,
              [&] { given(size) = pointer != nullptr ? allocation_asked_about(pointer)->size : 0; });
}

GCN_HIP_CALL hipMemAdvise(const void* pointer, size_t size, int advice, int number) {
  return call(__func__, [&] {
    enum : int { kReadMostly = 1, kPreferred = 3, kAccessedBy = 5, kCoarse = 100 };
    require(
        (advice >= kReadMostly && advice <= kAccessedBy + 1) || advice == kCoarse || advice == kCoarse + 1,
        Status::InvalidValue, "there is no advice {}", advice);
    // Each is followed by the one that takes it back.
    const bool sets = advice == kCoarse || (advice < kCoarse && advice % 2 == 1);
    const int topic = sets ? advice : advice - 1;
    if (topic == kAccessedBy || advice == kPreferred) check_device_or_host(number);
    for (Advice* page : pages_of(pointer, size)) {
      if (topic == kReadMostly) page->is_read_mostly = sets;
      if (topic == kPreferred) page->preferred_device = sets ? number : Advice::kNoDevice;
      if (topic == kAccessedBy)
        (number == kHostDevice ? page->is_accessed_by_host : page->is_accessed_by_device) = sets;
      if (topic == kCoarse) page->is_coarse_grained = sets;
    }
  });
}

GCN_HIP_CALL hipMemPrefetchAsync(const void* pointer, size_t size, int number, Stream* handle) {
  return call(__func__, [&] {
    const std::shared_ptr<Stream> stream = Stream::from(handle);
    const std::vector<Advice*> pages = pages_of(pointer, size);
    check_device_or_host(number);
    for (Advice* page : pages) page->prefetched_to = number;
    stream->enqueue(Marker());
  });
}

GCN_HIP_CALL hipMemRangeGetAttribute(int* out, size_t room, int attribute, const void* pointer, size_t size) {
  return call(__func__, [&] { give_range_attribute(out, room, attribute, pointer, size); });
}

GCN_HIP_CALL hipMemRangeGetAttributes(int** out, const size_t* rooms, const int* attributes, size_t count,
                                      const void* pointer, size_t size) {
  return call(__func__, [&] {
    require(count > 0 && out != nullptr && rooms != nullptr && attributes != nullptr, Status::InvalidValue,
            "a list is empty or null");
    for (size_t index = 0; index < count; ++index)
      give_range_attribute(out[index], rooms[index], attributes[index], pointer, size);
  });
}

// The host and every stream can always reach managed memory, whatever it is attached to.
GCN_HIP_CALL hipStreamAttachMemAsync(Stream* handle, void* pointer, size_t size, unsigned flags) {
  return call(__func__, [&] {
    constexpr unsigned kSingle = 4;
    const std::shared_ptr<Stream> stream = Stream::from(handle);
    const std::shared_ptr<Allocation> allocation = allocation_at(pointer);
    require(allocation && allocation->kind == Allocation::Kind::managed &&
                (size == 0 || size == allocation->size),
            Status::InvalidValue, "it takes a whole managed allocation");
    require(std::has_single_bit(flags) && flags <= kSingle && (flags != kSingle || handle != nullptr),
            Status::InvalidValue, "{:#x} is no way to attach memory to this stream", flags);
    stream->enqueue(Marker());
  });
}

}  // namespace gcn::hip
