// Mapping gives the host the device's own bytes, except for an image over padded host memory.
#include <algorithm>
#include <list>

#include "emu/host/runtime.hpp"
#include "emu/opencl/memory.hpp"

namespace gcn::opencl {
namespace {

struct ActiveMapping {
  /// Of the memory object, which the host may release without unmapping it.
  uint64_t address;
  Mapping mapping;
};

// From the end of a map command to its unmap command. The device's lock guards it.
std::list<ActiveMapping>& active_mappings() {
  static std::list<ActiveMapping> mappings;
  return mappings;
}

void deactivate(const Mapping& mapping) {
  const auto active = std::ranges::find_if(active_mappings(), [&](const ActiveMapping& each) {
    return each.mapping.pointer == mapping.pointer && each.mapping.writes == mapping.writes;
  });
  if (active != active_mappings().end()) active_mappings().erase(active);
}

emu::AccessKind kind_of(const Mapping& mapping) {
  return mapping.writes ? emu::AccessKind::store : emu::AccessKind::load;
}

void* submit_map(const Submission& submission, cl_command_type type, const std::shared_ptr<Memory>& memory,
                 cl_bool blocking, cl_map_flags flags, Mapping mapping) {
  const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  require(discards || flags <= (CL_MAP_READ | CL_MAP_WRITE), CL_INVALID_VALUE,
          "the flags {:#x} do not go together", flags);
  if ((flags & CL_MAP_READ) != 0) memory->check_host_may_read();
  if ((flags & ~CL_MAP_READ) != 0) memory->check_host_may_write();
  mapping.writes = flags != CL_MAP_READ;
  mapping.pointer = mapping.host_copy ? memory->host_pointer + mapping.host_copy->offset
                                      : &memory->storage->bytes()[mapping.box.offset];
  host::Work work = work_of([=] {
    if (mapping.host_copy && !discards)
      copy_box(*memory->storage, mapping.box, memory->host_pointer, *mapping.host_copy);
    if (mapping.writes) mark_box_initialised(*memory->storage, mapping.box);
    active_mappings().push_back({memory->storage->address(), mapping});
  });
  note_use(work, kind_of(mapping), *memory, mapping.box);
  submission.submit(type, std::move(work), blocking);
  memory->mappings.push_back(mapping);
  return mapping.pointer;
}

void* map_buffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags, size_t offset,
                 size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const auto buffer = Memory::buffer_of(submission, handle);
  return submit_map(submission, CL_COMMAND_MAP_BUFFER, buffer, blocking, flags,
                    {.box = buffer->checked(Box::range(offset, size))});
}

void* map_image(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const auto image = Memory::image_of(submission, handle);
  Mapping mapping{.box = image->box_of_pixels(origin, region)};
  require(row_pitch != nullptr && (slice_pitch != nullptr || image->host_slice_pitch == 0), CL_INVALID_VALUE,
          "there is nowhere to put a pitch");
  *row_pitch = image->host_row_pitch;
  if (slice_pitch != nullptr) *slice_pitch = image->host_slice_pitch;
  if (image->host_pointer != nullptr && image->host_pointer != image->storage->bytes().data()) {
    mapping.host_copy = image->host_box_of_pixels(read_size3(origin), mapping.box.extent,
                                                  image->host_row_pitch, image->host_slice_pitch);
  }
  return submit_map(submission, CL_COMMAND_MAP_IMAGE, image, blocking, flags, mapping);
}

void unmap_memory(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint wait_count,
                  const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const auto memory = Memory::any_of(submission, handle);
  const auto found = std::find_if(memory->mappings.begin(), memory->mappings.end(),
                                  [&](const Mapping& mapping) { return mapping.pointer == pointer; });
  require(found != memory->mappings.end(), CL_INVALID_VALUE, "the pointer is of no mapping of this object");
  const Mapping mapping = *found;
  memory->mappings.erase(found);
  host::Work work = work_of([=] {
    if (mapping.host_copy && mapping.writes) {
      copy_box(memory->host_pointer, *mapping.host_copy, *memory->storage, mapping.box);
    }
    deactivate(mapping);
  });
  if (mapping.writes) note_use(work, emu::AccessKind::store, *memory, mapping.box);
  submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT, std::move(work));
}

}  // namespace

void forbid_mapped_ranges(emu::Launch& launch) {
  for (const auto& [address, mapping] : active_mappings()) {
    const Box& box = mapping.box;
    for (size_t row = 0; row < box.rows(); ++row) {
      launch.forbid({address + box.row_offset(row), box.width(), mapping.writes, true,
                     emu::FindingKind::mapped_buffer,
                     fmt::format("the host has mapped for {}; unmap it before the launch",
                                 mapping.writes ? "writing" : "reading")});
    }
  }
}

void forget_mappings(const Memory& memory) {
  const auto device_lock = host::Runtime::get().lock_device();
  for (const Mapping& mapping : memory.mappings) deactivate(mapping);
}

bool is_mapped_for_writing(uint64_t address) {
  return std::ranges::any_of(active_mappings(), [&](const ActiveMapping& each) {
    return each.mapping.writes && address - each.address < each.mapping.box.end();
  });
}

void add_mapping_calls(cl_icd_dispatch& table) {
  table.clEnqueueMapBuffer = entry<"clEnqueueMapBuffer", map_buffer>;
  table.clEnqueueMapImage = entry<"clEnqueueMapImage", map_image>;
  table.clEnqueueUnmapMemObject = entry<"clEnqueueUnmapMemObject", unmap_memory>;
}

}  // namespace gcn::opencl
