#include "emu/opencl/box.hpp"

#include <algorithm>
#include <cstring>

#include "emu/host/fill.hpp"
#include "emu/opencl/api.hpp"

namespace gcn::opencl {
namespace {

size_t checked_multiply_add(size_t a, size_t b, size_t c = 0) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result),
          CL_INVALID_VALUE, "the region ends past the address space");
  return result;
}

}  // namespace

Size3 read_size3(const size_t* values) {
  require(values != nullptr, CL_INVALID_VALUE, "an origin or a region is null");
  return {values[0], values[1], values[2]};
}

Box Box::at(const Size3& origin, const Size3& extent, size_t row_pitch, size_t slice_pitch) {
  require(extent[0] > 0 && extent[1] > 0 && extent[2] > 0, CL_INVALID_VALUE, "a size is 0");
  if (row_pitch == 0) row_pitch = extent[0];
  const size_t least_slice_pitch = checked_multiply_add(row_pitch, extent[1]);
  if (slice_pitch == 0) slice_pitch = least_slice_pitch;
  require(row_pitch >= extent[0] && slice_pitch >= least_slice_pitch, CL_INVALID_VALUE,
          "a pitch is too small: a row takes {} bytes and a slice {}", extent[0], least_slice_pitch);
  const size_t offset =
      checked_multiply_add(origin[2], slice_pitch, checked_multiply_add(origin[1], row_pitch, origin[0]));
  checked_multiply_add(extent[2], slice_pitch, offset);
  return {extent, offset, row_pitch, slice_pitch};
}

bool Box::overlaps(const Box& other) const {
  for (size_t mine = 0, theirs = 0; mine < rows() && theirs < other.rows();) {
    if (row_offset(mine) + width() <= other.row_offset(theirs)) {
      ++mine;
    } else if (other.row_offset(theirs) + other.width() <= row_offset(mine)) {
      ++theirs;
    } else {
      return true;
    }
  }
  return false;
}

// A host may transfer a CL_MEM_USE_HOST_PTR buffer to or from its own memory, hence memmove.
void copy_box(const emu::Buffer& from, const Box& source, void* to, const Box& destination) {
  for (size_t row = 0; row < source.rows(); ++row) {
    std::memmove(static_cast<std::byte*>(to) + destination.row_offset(row),
                 &from.bytes()[source.row_offset(row)], source.width());
  }
}

void copy_box(const void* from, const Box& source, emu::Buffer& to, const Box& destination) {
  for (size_t row = 0; row < source.rows(); ++row) {
    std::memmove(&to.bytes()[destination.row_offset(row)],
                 static_cast<const std::byte*>(from) + source.row_offset(row), source.width());
  }
  mark_box_initialised(to, destination);
}

void copy_box(const emu::Buffer& from, const Box& source, emu::Buffer& to, const Box& destination) {
  for (size_t row = 0; row < source.rows(); ++row) {
    to.copy_from(from, source.row_offset(row), destination.row_offset(row), source.width());
  }
}

void fill_box(emu::Buffer& buffer, const Box& box, std::span<const std::byte> pattern) {
  for (size_t row = 0; row < box.rows(); ++row)
    host::fill_with_pattern(buffer.part(box.row_offset(row), box.width()), pattern);
  mark_box_initialised(buffer, box);
}

void mark_box_initialised(emu::Buffer& buffer, const Box& box) {
  for (size_t row = 0; row < box.rows(); ++row) buffer.mark_initialised(box.row_offset(row), box.width());
}

}  // namespace gcn::opencl
