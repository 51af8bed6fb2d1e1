// Buffers, sub-buffers and images.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "emu/opencl/box.hpp"
#include "emu/opencl/queue.hpp"
#include "emu/runtime/buffer.hpp"
#include "emu/runtime/image.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::opencl {

struct Mapping {
  void* pointer = nullptr;
  Box box;
  /// Where the pixels lie behind `host_pointer`, if the host sees a copy of them.
  std::optional<Box> host_copy;
  bool writes = false;
};

struct Memory : Object<Memory, cl_mem, CL_INVALID_MEM_OBJECT> {
  using Callback = void(CL_CALLBACK*)(cl_mem, void*);

  ~Memory();

  /// These check that the object belongs to the submission's context, and is of the right kind.
  static std::shared_ptr<Memory> any_of(const Submission& submission, cl_mem handle);
  static std::shared_ptr<Memory> buffer_of(const Submission& submission, cl_mem handle);
  static std::shared_ptr<Memory> image_of(const Submission& submission, cl_mem handle);

  /// A new object with checked flags, and as yet no storage.
  static std::shared_ptr<Memory> make(cl_context context, cl_mem_flags flags, void* host_pointer);
  /// One that shares this one's bytes, and takes from it the flags that are not given.
  std::shared_ptr<Memory> make_view(cl_mem_flags own_flags, size_t offset, size_t size);
  /// In the host's memory if `in_place`.
  void allocate(size_t size, bool in_place);

  /// Commands that are pending may still keep it.
  bool is_released() const { return references() == 0 && views == 0; }
  void check_host_may_read() const;
  void check_host_may_write() const;
  /// Gives the box back, if it lies inside.
  Box checked(const Box& box) const;
  /// The bytes of a part of an image, given in pixels.
  Box box_of_pixels(const size_t* origin, const size_t* region) const;
  /// Where the same part lies in host memory that has OpenCL's pitches.
  Box host_box_of_pixels(const Size3& origin, const Size3& extent, size_t row_pitch,
                         size_t slice_pitch) const;

  std::shared_ptr<Context> context;
  cl_mem_flags flags = 0;
  /// Only with CL_MEM_USE_HOST_PTR.
  std::byte* host_pointer = nullptr;
  std::shared_ptr<Memory> parent;
  /// The objects whose parent it is.
  size_t views = 0;
  std::shared_ptr<emu::Buffer> storage;
  /// As the host's calls have it. The device learns of each when its command runs.
  std::vector<Mapping> mappings;
  std::vector<std::pair<Callback, void*>> destructor_callbacks;

  // The rest is for images.
  std::optional<emu::ImageLayout> layout;
  std::shared_ptr<emu::Buffer> descriptor;
  /// As the host sees them. The slice pitch is 0 for an image that has neither depth nor layers.
  size_t host_row_pitch = 0;
  size_t host_slice_pitch = 0;
};

void check_memory_flags(cl_mem_flags flags);

/// Tells the work of a command that it reads or writes a part of a memory object.
void note_use(host::Work& work, emu::AccessKind kind, const Memory& memory, const Box& box);
/// The same for the host's side of a transfer.
void note_use(host::Work& work, emu::AccessKind kind, const void* host, const Box& box);

/// Keeps a launch that is about to start from what the host has mapped just then.
void forbid_mapped_ranges(emu::Launch& launch);
/// Of an object that goes while it is mapped.
void forget_mappings(const Memory& memory);
bool is_mapped_for_writing(uint64_t address);

}  // namespace gcn::opencl
