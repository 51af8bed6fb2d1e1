// Mapping gives the host the device's own bytes, except for an image over padded host memory.
#include <algorithm>

#include "emu/opencl/memory.hpp"

namespace gcn::opencl {
namespace {

void* submit_map(const Submission& submission, cl_command_type type, const std::shared_ptr<Memory>& memory,
                 cl_bool blocking, cl_map_flags flags, Mapping mapping) {
  const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  require(discards || flags <= (CL_MAP_READ | CL_MAP_WRITE), CL_INVALID_VALUE);
  if ((flags & CL_MAP_READ) != 0) memory->check_host_may_read();
  if ((flags & ~CL_MAP_READ) != 0) memory->check_host_may_write();
  mapping.writes = flags != CL_MAP_READ;
  mapping.pointer = mapping.host_copy ? memory->host_pointer + mapping.host_copy->offset
                                      : &memory->storage->bytes()[mapping.box.offset];
  const auto show_to_host = [=] {
    if (mapping.host_copy && !discards)
      copy_box(*memory->storage, mapping.box, memory->host_pointer, *mapping.host_copy);
    if (mapping.writes) mark_box_initialised(*memory->storage, mapping.box);
  };
  submission.submit(type, show_to_host, blocking);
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
  require(row_pitch != nullptr && (slice_pitch != nullptr || image->host_slice_pitch == 0), CL_INVALID_VALUE);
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
  require(found != memory->mappings.end(), CL_INVALID_VALUE);
  const Mapping mapping = *found;
  memory->mappings.erase(found);
  submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT, [=] {
    if (mapping.host_copy && mapping.writes) {
      copy_box(memory->host_pointer, *mapping.host_copy, *memory->storage, mapping.box);
    }
  });
}

}  // namespace

void add_mapping_calls(cl_icd_dispatch& table) {
  table.clEnqueueMapBuffer = entry<map_buffer>;
  table.clEnqueueMapImage = entry<map_image>;
  table.clEnqueueUnmapMemObject = entry<unmap_memory>;
}

}  // namespace gcn::opencl
