// Stream-ordered allocation.
#include <algorithm>

#include "emu/hip/device.hpp"
#include "emu/hip/stream.hpp"

namespace gcn::hip {
namespace {

enum PoolAttribute : int { kThreshold = 4, kReserved, kMostReserved, kUsed, kMostUsed };
constexpr int kReadAndWrite = 3;

Pool* default_pool() {
  static Pool* const pool = Handles<Pool>::add(std::make_shared<Pool>());
  return pool;
}

Pool*& current_pool() {
  static Pool* pool = default_pool();
  return pool;
}

const std::shared_ptr<Pool>& pool_from(const Pool* handle) {
  return Handles<Pool>::get(handle, Status::InvalidValue, "pool");
}

void check_location(const MemoryLocation& location, Status invalid) {
  require(location.type == MemoryLocation::kDevice, Status::InvalidValue, "the location must be a device");
  require(location.id == 0, invalid, "there is only device 0, not {}", location.id);
}

// The memory exists at once. Only its end is ordered in the stream.
void allocate_in_stream(void** pointer, size_t size, const std::shared_ptr<Pool>& pool, Stream* handle) {
  const std::shared_ptr<Stream> stream = Stream::from(handle);
  given(pointer) = nullptr;
  if (size == 0) return;
  require(pool->limit == 0 || size <= pool->limit - pool->used, Status::OutOfMemory,
          "the pool is limited to {} bytes", pool->limit);
  const std::shared_ptr<Allocation> allocation = allocate(Allocation::Kind::device, size);
  *pointer = allocation->pointer();
  if (stream->capture)
    return stream->enqueue(GraphAllocation{
        {.pool = {1, 0, {MemoryLocation::kDevice, 0}}, .bytes = size, .pointer = *pointer}, allocation});
  allocation->pool = pool;
  pool->used += size;
  pool->most_used = std::max(pool->most_used, pool->used);
  pool->most_reserved = std::max(pool->most_reserved, pool->used);
}

}  // namespace

GCN_HIP_CALL hipMallocAsync(void** pointer, size_t size, Stream* stream) {
  return call(__func__, [&] { allocate_in_stream(pointer, size, pool_from(current_pool()), stream); });
}

GCN_HIP_CALL hipMallocFromPoolAsync(void** pointer, size_t size, Pool* pool, Stream* stream) {
  return call(__func__, [&] { allocate_in_stream(pointer, size, pool_from(pool), stream); });
}

GCN_HIP_CALL hipFreeAsync(void* pointer, Stream* handle) {
  return call(__func__, [&] {
    const std::shared_ptr<Stream> stream = Stream::from(handle);
    if (pointer != nullptr) stream->enqueue(Free{allocation_to_free(pointer)});
  });
}

GCN_HIP_CALL hipDeviceGetDefaultMemPool(Pool** pool, int number) {
  return call(__func__, [&] {
    given(pool) = default_pool();
    check_device(number);
  });
}

GCN_HIP_CALL hipDeviceGetMemPool(Pool** pool, int number) {
  return call(__func__, [&] {
    given(pool) = current_pool();
    check_location({MemoryLocation::kDevice, number}, Status::InvalidValue);
  });
}

GCN_HIP_CALL hipDeviceSetMemPool(int number, Pool* pool) {
  return call(__func__, [&] {
    check_location({MemoryLocation::kDevice, number}, Status::InvalidValue);
    current_pool() = pool_from(pool).get();
  });
}

GCN_HIP_CALL hipMemPoolCreate(Pool** pool, const PoolProperties* properties) {
  return call(__func__, [&] {
    given(pool);
    require(given(properties, "the properties").allocation_type == 1, Status::InvalidValue,
            "the type must be hipMemAllocationTypePinned");
    check_location(properties->location, Status::InvalidValue);
    *pool = Handles<Pool>::add(
        std::make_shared<Pool>(Pool{.limit = major_version() > 5 ? properties->most_bytes : 0}));
  });
}

GCN_HIP_CALL hipMemPoolDestroy(Pool* pool) {
  return call(__func__, [&] {
    require(pool_from(pool).get() != default_pool(), Status::InvalidValue,
            "the default pool cannot be destroyed");
    if (current_pool() == pool) current_pool() = default_pool();
    Handles<Pool>::remove(pool);
  });
}

// A pool keeps nothing that could be trimmed.
GCN_HIP_CALL hipMemPoolTrimTo(Pool* pool, size_t /*bytes*/) {
  return call(__func__, [&] { pool_from(pool); });
}

GCN_HIP_CALL hipMemPoolSetAttribute(Pool* handle, int attribute, const int* value) {
  return call(__func__, [&] {
    Pool& pool = *pool_from(handle);
    given(value, "the value");
    const uint64_t number = attribute < kThreshold ? *value : *reinterpret_cast<const uint64_t*>(value);
    if (pool.settings.contains(attribute)) {
      pool.settings[attribute] = number;
      return;
    }
    require((attribute == kMostReserved || attribute == kMostUsed) && number == 0, Status::InvalidValue,
            "attribute {} cannot be set to {}", attribute, number);
    (attribute == kMostUsed ? pool.most_used : pool.most_reserved) = 0;
  });
}

GCN_HIP_CALL hipMemPoolGetAttribute(Pool* handle, int attribute, int* value) {
  return call(__func__, [&] {
    const Pool& pool = *pool_from(handle);
    std::map<int, uint64_t> all = pool.settings;
    all.insert({{kReserved, pool.used},
                {kMostReserved, pool.most_reserved},
                {kUsed, pool.used},
                {kMostUsed, pool.most_used}});
    require(all.contains(attribute), Status::InvalidValue, "a pool has no attribute {}", attribute);
    std::memcpy(&given(value), &all[attribute], attribute < kThreshold ? sizeof(int) : sizeof(uint64_t));
  });
}

GCN_HIP_CALL hipMemPoolSetAccess(Pool* pool, const AccessDescription* list, size_t count) {
  return call(__func__, [&] {
    pool_from(pool);
    require(list != nullptr && count <= 1, count > 1 ? Status::InvalidDevice : Status::InvalidValue,
            "the list must be of the one device");
    if (count == 0) return;
    check_location(list->location, Status::InvalidDevice);
    require(list->flags == kReadAndWrite, Status::InvalidDevice,
            "the device cannot be kept from its own memory");
  });
}

GCN_HIP_CALL hipMemPoolGetAccess(int* flags, Pool* pool, const MemoryLocation* location) {
  return call(__func__, [&] {
    pool_from(pool);
    check_location(given(location, "the location"), Status::InvalidValue);
    given(flags) = kReadAndWrite;
  });
}

}  // namespace gcn::hip
