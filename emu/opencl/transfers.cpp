// The commands that read, write, copy and fill buffers and images.
#include <bit>

#include "emu/opencl/memory.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::opencl {
namespace {

using emu::AccessKind::load;
using emu::AccessKind::store;

// A box that lies inside a memory object.
struct Part {
  Part(std::shared_ptr<Memory> owner, const Box& where)
      : memory(std::move(owner)), box(memory->checked(where)) {}

  emu::Buffer& storage() const { return *memory->storage; }
  Box box_in_whole() const { return box.moved_by(storage().offset_in_whole()); }

  std::shared_ptr<Memory> memory;
  Box box;
};

Part image_part(const Submission& submission, cl_mem handle, const size_t* origin, const size_t* region) {
  const auto image = Memory::image_of(submission, handle);
  return {image, image->box_of_pixels(origin, region)};
}

Box rectangle(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  const Box box = Box::at(read_size3(origin), read_size3(region), row_pitch, slice_pitch);
  require(box.slice_pitch % box.row_pitch == 0, CL_INVALID_VALUE,
          "the slice pitch is no multiple of the row pitch");
  return box;
}

// Reads and writes differ only in whether the host's pointer is const, which picks one of these two.
void transfer(const Submission& submission, cl_command_type type, cl_bool blocking, const Part& part,
              void* host, const Box& host_box) {
  require(host != nullptr, CL_INVALID_VALUE, "the host pointer is null");
  part.memory->check_host_may_read();
  host::Work work = work_of([=] { copy_box(part.storage(), part.box, host, host_box); });
  note_use(work, load, *part.memory, part.box);
  note_use(work, store, host, host_box);
  submission.submit(type, std::move(work), blocking);
}

void transfer(const Submission& submission, cl_command_type type, cl_bool blocking, const Part& part,
              const void* host, const Box& host_box) {
  require(host != nullptr, CL_INVALID_VALUE, "the host pointer is null");
  part.memory->check_host_may_write();
  host::Work work = work_of([=] { copy_box(host, host_box, part.storage(), part.box); });
  note_use(work, load, host, host_box);
  note_use(work, store, *part.memory, part.box);
  submission.submit(type, std::move(work), blocking);
}

void submit_copy(const Submission& submission, cl_command_type type, const Part& from, const Part& to) {
  require(
      &from.storage().whole() != &to.storage().whole() || !from.box_in_whole().overlaps(to.box_in_whole()),
      CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  host::Work work = work_of([=] { copy_box(from.storage(), from.box, to.storage(), to.box); });
  note_use(work, load, *from.memory, from.box);
  note_use(work, store, *to.memory, to.box);
  submission.submit(type, std::move(work));
}

void submit_fill(const Submission& submission, cl_command_type type, const Part& part,
                 const std::vector<std::byte>& pattern) {
  host::Work work = work_of([=] { fill_box(part.storage(), part.box, pattern); });
  note_use(work, store, *part.memory, part.box);
  submission.submit(type, std::move(work));
}

template <cl_command_type type, typename Host>
void transfer_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                     Host* host, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const Part part{Memory::buffer_of(submission, buffer), Box::range(offset, size)};
  transfer(submission, type, blocking, part, host, Box::range(0, size));
}

template <cl_command_type type, typename Host>
void transfer_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                        const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                        size_t host_row_pitch, size_t host_slice_pitch, Host* host, cl_uint wait_count,
                        const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const Part part{Memory::buffer_of(submission, buffer), rectangle(origin, region, row_pitch, slice_pitch)};
  transfer(submission, type, blocking, part, host,
           rectangle(host_origin, region, host_row_pitch, host_slice_pitch));
}

template <cl_command_type type, typename Host>
void transfer_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                    const size_t* region, size_t row_pitch, size_t slice_pitch, Host* host,
                    cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const Part part = image_part(submission, image, origin, region);
  transfer(submission, type, blocking, part, host,
           part.memory->host_box_of_pixels({}, part.box.extent, row_pitch, slice_pitch));
}

void copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                 size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  submit_copy(submission, CL_COMMAND_COPY_BUFFER,
              {Memory::buffer_of(submission, from), Box::range(from_offset, size)},
              {Memory::buffer_of(submission, to), Box::range(to_offset, size)});
}

void copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                    const size_t* to_origin, const size_t* region, size_t from_row_pitch,
                    size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, cl_uint wait_count,
                    const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const Part source{Memory::buffer_of(submission, from),
                    rectangle(from_origin, region, from_row_pitch, from_slice_pitch)};
  const Part destination{Memory::buffer_of(submission, to),
                         rectangle(to_origin, region, to_row_pitch, to_slice_pitch)};
  require(from != to || source.box.row_pitch == destination.box.row_pitch ||
              source.box.slice_pitch == destination.box.slice_pitch,
          CL_INVALID_VALUE, "within one buffer, the row pitches or the slice pitches must be equal");
  submit_copy(submission, CL_COMMAND_COPY_BUFFER_RECT, source, destination);
}

void copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                const size_t* to_origin, const size_t* region, cl_uint wait_count, const cl_event* waits,
                cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const Part source = image_part(submission, from, from_origin, region);
  const Part destination = image_part(submission, to, to_origin, region);
  require(source.memory->layout->format == destination.memory->layout->format, CL_IMAGE_FORMAT_MISMATCH,
          "the images have different formats");
  submit_copy(submission, CL_COMMAND_COPY_IMAGE, source, destination);
}

void copy_image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                          const size_t* region, size_t offset, cl_uint wait_count, const cl_event* waits,
                          cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const Part pixels = image_part(submission, image, origin, region);
  submit_copy(submission, CL_COMMAND_COPY_IMAGE_TO_BUFFER, pixels,
              {Memory::buffer_of(submission, buffer), Box::at({offset, 0, 0}, pixels.box.extent)});
}

void copy_buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                          const size_t* origin, const size_t* region, cl_uint wait_count,
                          const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const Part pixels = image_part(submission, image, origin, region);
  submit_copy(submission, CL_COMMAND_COPY_BUFFER_TO_IMAGE,
              {Memory::buffer_of(submission, buffer), Box::at({offset, 0, 0}, pixels.box.extent)}, pixels);
}

void fill_buffer(cl_command_queue queue, cl_mem handle, const void* pattern, size_t pattern_size,
                 size_t offset, size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const auto buffer = Memory::buffer_of(submission, handle);
  require(pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16),
          CL_INVALID_VALUE, "the pattern is null, or its size is no power of two up to 128");
  require(offset % pattern_size == 0 && size % pattern_size == 0 && offset <= buffer->storage->size(),
          CL_INVALID_VALUE, "the offset and the size must be whole patterns, inside the buffer");
  if (size == 0) return submission.submit(CL_COMMAND_FILL_BUFFER, {});
  const auto* bytes = static_cast<const std::byte*>(pattern);
  submit_fill(submission, CL_COMMAND_FILL_BUFFER, {buffer, Box::range(offset, size)},
              {bytes, bytes + pattern_size});
}

void fill_image(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                const size_t* region, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const Part part = image_part(submission, image, origin, region);
  require(colour != nullptr, CL_INVALID_VALUE, "the colour is null");
  const emu::PixelFormat format = part.memory->layout->format;
  std::vector<std::byte> pixel(format.pixel_bytes());
  emu::pack_pixel(format, load_bytes<std::array<uint32_t, 4>>(colour), pixel.data());
  submit_fill(submission, CL_COMMAND_FILL_IMAGE, part, pixel);
}

// Host and device share their memory, so nothing moves.
void migrate_memory(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                    cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* waits,
                    cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  require(count > 0 && flags <= (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
          CL_INVALID_VALUE, "no object is given, or a flag is unknown");
  for (cl_mem object : checked_list(count, objects)) Memory::any_of(submission, object);
  submission.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, {});
}

}  // namespace

void add_transfer_calls(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = entry<"clEnqueueReadBuffer", transfer_buffer<CL_COMMAND_READ_BUFFER, void>>;
  table.clEnqueueWriteBuffer =
      entry<"clEnqueueWriteBuffer", transfer_buffer<CL_COMMAND_WRITE_BUFFER, const void>>;
  table.clEnqueueReadBufferRect =
      entry<"clEnqueueReadBufferRect", transfer_rectangle<CL_COMMAND_READ_BUFFER_RECT, void>>;
  table.clEnqueueWriteBufferRect =
      entry<"clEnqueueWriteBufferRect", transfer_rectangle<CL_COMMAND_WRITE_BUFFER_RECT, const void>>;
  table.clEnqueueReadImage = entry<"clEnqueueReadImage", transfer_image<CL_COMMAND_READ_IMAGE, void>>;
  table.clEnqueueWriteImage =
      entry<"clEnqueueWriteImage", transfer_image<CL_COMMAND_WRITE_IMAGE, const void>>;
  table.clEnqueueCopyBuffer = entry<"clEnqueueCopyBuffer", copy_buffer>;
  table.clEnqueueCopyBufferRect = entry<"clEnqueueCopyBufferRect", copy_rectangle>;
  table.clEnqueueCopyImage = entry<"clEnqueueCopyImage", copy_image>;
  table.clEnqueueCopyImageToBuffer = entry<"clEnqueueCopyImageToBuffer", copy_image_to_buffer>;
  table.clEnqueueCopyBufferToImage = entry<"clEnqueueCopyBufferToImage", copy_buffer_to_image>;
  table.clEnqueueFillBuffer = entry<"clEnqueueFillBuffer", fill_buffer>;
  table.clEnqueueFillImage = entry<"clEnqueueFillImage", fill_image>;
  table.clEnqueueMigrateMemObjects = entry<"clEnqueueMigrateMemObjects", migrate_memory>;
}

}  // namespace gcn::opencl
