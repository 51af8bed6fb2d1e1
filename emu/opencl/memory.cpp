#include "emu/opencl/memory.hpp"

#include <fmt/format.h>

#include <bit>

#include "emu/opencl/platform.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::opencl {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostMemory = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

}  // namespace

void check_memory_flags(cl_mem_flags flags) {
  require((flags & ~(kKernelAccess | kHostAccess | kHostMemory)) == 0, CL_INVALID_VALUE,
          "{:#x} has an unknown flag", flags);
  require(std::popcount(flags & kKernelAccess) <= 1 && std::popcount(flags & kHostAccess) <= 1,
          CL_INVALID_VALUE, "the access flags contradict each other");
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kHostMemory) == CL_MEM_USE_HOST_PTR,
          CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR cannot go with CL_MEM_ALLOC_HOST_PTR or CL_MEM_COPY_HOST_PTR");
}

Memory::~Memory() {
  if (parent) --parent->views;
  if (!mappings.empty()) forget_mappings(*this);
  for (auto last = destructor_callbacks.rbegin(); last != destructor_callbacks.rend(); ++last) {
    call_back_later([callback = *last, gone = handle()] { callback.first(gone, callback.second); });
  }
}

std::shared_ptr<Memory> Memory::any_of(const Submission& submission, cl_mem handle) {
  auto memory = from(handle);
  require(memory->context == submission.context(), CL_INVALID_CONTEXT,
          "the memory object and the queue are of different contexts");
  return memory;
}

std::shared_ptr<Memory> Memory::buffer_of(const Submission& submission, cl_mem handle) {
  auto memory = any_of(submission, handle);
  require(!memory->layout, CL_INVALID_MEM_OBJECT, "it takes a buffer, not an image");
  return memory;
}

std::shared_ptr<Memory> Memory::image_of(const Submission& submission, cl_mem handle) {
  auto memory = any_of(submission, handle);
  require(memory->layout.has_value(), CL_INVALID_MEM_OBJECT, "it takes an image, not a buffer");
  return memory;
}

std::shared_ptr<Memory> Memory::make(cl_context context, cl_mem_flags flags, void* host_pointer) {
  auto memory = std::make_shared<Memory>();
  memory->context = Context::from(context);
  check_memory_flags(flags);
  const bool needs_pointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(needs_pointer == (host_pointer != nullptr), CL_INVALID_HOST_PTR,
          "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with those");
  memory->flags = flags == 0 ? CL_MEM_READ_WRITE : flags;
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) memory->host_pointer = static_cast<std::byte*>(host_pointer);
  return memory;
}

std::shared_ptr<Memory> Memory::make_view(cl_mem_flags own_flags, size_t offset, size_t size) {
  check_memory_flags(own_flags);
  require((own_flags & kHostMemory) == 0, CL_INVALID_VALUE,
          "a part of a buffer takes no flag for a host pointer");
  for (const cl_mem_flags group : {kKernelAccess, kHostAccess, kHostMemory}) {
    const cl_mem_flags own = own_flags & group;
    const cl_mem_flags inherited = flags & group;
    const bool narrows = inherited == 0 || inherited == CL_MEM_READ_WRITE || own == CL_MEM_HOST_NO_ACCESS;
    require(own == 0 || own == inherited || narrows, CL_INVALID_VALUE,
            "the flags allow more than those of the buffer do");
    if (own == 0) own_flags |= inherited;
  }
  checked(Box::range(offset, size));
  auto view = std::make_shared<Memory>();
  view->context = context;
  view->flags = own_flags;
  view->host_pointer = host_pointer != nullptr ? host_pointer + offset : nullptr;
  view->parent = shared_from_this();
  ++views;
  view->storage = std::make_shared<emu::Buffer>(storage, offset, size);
  return view;
}

// Like the hardware, the device lets a kernel write to a CL_MEM_READ_ONLY object.
void Memory::allocate(size_t size, bool in_place) try {
  emu::Device& device = Platform::get().device();
  host::Runtime& runtime = host::Runtime::get();
  if (in_place) {
    storage = runtime.make_on_device(
        [&] { return std::make_shared<emu::Buffer>(device, std::span(host_pointer, size), "a buffer"); });
    return;
  }
  // No card maps less than a dword, and programs do read to the end of their last one.
  const size_t allocated = round_up(size + Platform::get().settings().buffer_padding, sizeof(uint32_t));
  storage =
      runtime.make_on_device([&] { return std::make_shared<emu::Buffer>(device, allocated, "a buffer"); });
  // As a sub-buffer, it keeps its own size for the host and for the checker.
  if (allocated > size) storage = std::make_shared<emu::Buffer>(storage, 0, size);
} catch (const InputError& error) {
  context->fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, error.what());
}

void Memory::check_host_may_read() const {
  require((flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the object's flags forbid the host to read it");
}

void Memory::check_host_may_write() const {
  require((flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the object's flags forbid the host to write it");
}

Box Memory::checked(const Box& box) const {
  require(box.end() <= storage->size(), CL_INVALID_VALUE, "bytes {} to {} leave the object, which has {}",
          box.offset, box.end() - 1, storage->size());
  return box;
}

void note_use(host::Work& work, emu::AccessKind kind, const Memory& memory, const Box& box) {
  work.uses_host_memory |= memory.host_pointer != nullptr;
  for (size_t row = 0; work.touched && row < box.rows(); ++row)
    work.touched->add(kind, memory.storage->address() + box.row_offset(row), box.width());
}

void note_use(host::Work& work, emu::AccessKind kind, const void* host, const Box& box) {
  work.uses_host_memory = true;
  work.host_rows.is_destination = kind == emu::AccessKind::store;
  for (size_t row = 0; work.touched && row < box.rows(); ++row) {
    const std::byte* const start = static_cast<const std::byte*>(host) + box.row_offset(row);
    work.touched->add(kind, check::TouchedMemory::address_of_host(start), box.width());
    work.host_rows.rows.emplace_back(start, box.width());
  }
}

namespace {

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host_pointer) {
  const auto buffer = Memory::make(context, flags, host_pointer);
  require(size > 0 && size <= Platform::get().max_allocation(), CL_INVALID_BUFFER_SIZE,
          "a buffer has from 1 to {} bytes, not {}; see --global-mem", Platform::get().max_allocation(),
          size);
  const auto device_lock = host::Runtime::get().lock_device();
  buffer->allocate(size, buffer->host_pointer != nullptr);
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0)
    buffer->storage->write(0, {static_cast<std::byte*>(host_pointer), size});
  return buffer->give_to_host();
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info) {
  const auto buffer = Memory::from(handle);
  require(!buffer->parent && !buffer->layout, CL_INVALID_MEM_OBJECT,
          "it takes a whole buffer, not a sub-buffer or an image");
  require(type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr, CL_INVALID_VALUE,
          "it needs CL_BUFFER_CREATE_TYPE_REGION and a region");
  const auto& region = *static_cast<const cl_buffer_region*>(info);
  require(region.size > 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
  const auto view = buffer->make_view(flags, region.origin, region.size);
  if (region.origin % kBufferAlignment != 0) {
    buffer->context->fail(CL_MISALIGNED_SUB_BUFFER_OFFSET,
                          fmt::format("a sub-buffer starts at byte {}, which is no multiple of {}",
                                      region.origin, kBufferAlignment));
  }
  return view->give_to_host();
}

void set_destructor_callback(cl_mem handle, Memory::Callback callback, void* data) {
  const auto memory = Memory::from(handle);
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is null");
  memory->destructor_callbacks.emplace_back(callback, data);
}

Info memory_info(cl_mem handle, cl_mem_info query) {
  const auto memory = Memory::from(handle);
  switch (query) {
    case CL_MEM_TYPE:
      return memory->layout ? static_cast<cl_mem_object_type>(memory->layout->kind) : CL_MEM_OBJECT_BUFFER;
    case CL_MEM_FLAGS: return memory->flags;
    case CL_MEM_SIZE: return size_t{memory->storage->size()};
    case CL_MEM_HOST_PTR: return memory->host_pointer;
    case CL_MEM_MAP_COUNT: return static_cast<cl_uint>(memory->mappings.size());
    case CL_MEM_REFERENCE_COUNT: return memory->references();
    case CL_MEM_CONTEXT: return memory->context->handle();
    case CL_MEM_ASSOCIATED_MEMOBJECT: return handle_or_null(memory->parent);
    case CL_MEM_OFFSET: return size_t{memory->layout ? 0 : memory->storage->offset_in_whole()};
    default: refuse_query(query);
  }
}

}  // namespace

void add_memory_calls(cl_icd_dispatch& table) {
  table.clCreateBuffer = entry<"clCreateBuffer", create_buffer>;
  table.clCreateSubBuffer = entry<"clCreateSubBuffer", create_sub_buffer>;
  table.clRetainMemObject = entry<"clRetainMemObject", Memory::retain>;
  table.clReleaseMemObject = entry<"clReleaseMemObject", Memory::release>;
  table.clSetMemObjectDestructorCallback = entry<"clSetMemObjectDestructorCallback", set_destructor_callback>;
  table.clGetMemObjectInfo = entry<"clGetMemObjectInfo", memory_info>;
}

}  // namespace gcn::opencl
