// Transfers of every shape are copies between boxes of bytes: a plain range is a box with one row.
#pragma once

#include <array>
#include <cstddef>

#include "emu/runtime/buffer.hpp"

namespace gcn::opencl {

using Size3 = std::array<size_t, 3>;

/// Throws CL_INVALID_VALUE for null.
Size3 read_size3(const size_t* values);

struct Box {
  /// Bytes per row, rows per slice, slices.
  Size3 extent{};
  size_t offset = 0;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;

  /// A pitch of 0 means no padding. Throws CL_INVALID_VALUE if the box is empty, overlaps itself or ends
  /// past the address space.
  static Box at(const Size3& origin, const Size3& extent, size_t row_pitch = 0, size_t slice_pitch = 0);
  static Box range(size_t offset, size_t size) { return at({offset, 0, 0}, {size, 1, 1}); }

  size_t width() const { return extent[0]; }
  size_t rows() const { return extent[1] * extent[2]; }
  size_t row_offset(size_t row) const {
    return offset + row % extent[1] * row_pitch + row / extent[1] * slice_pitch;
  }
  size_t end() const { return row_offset(rows() - 1) + width(); }
  Box moved_by(size_t bytes) const { return {extent, offset + bytes, row_pitch, slice_pitch}; }
  bool overlaps(const Box& other) const;
};

// The two boxes have the same extent.
void copy_box(const emu::Buffer& from, const Box& source, void* to, const Box& destination);
void copy_box(const void* from, const Box& source, emu::Buffer& to, const Box& destination);
void copy_box(const emu::Buffer& from, const Box& source, emu::Buffer& to, const Box& destination);

/// The pattern's size divides the box's width.
void fill_box(emu::Buffer& buffer, const Box& box, std::span<const std::byte> pattern);
void mark_box_initialised(emu::Buffer& buffer, const Box& box);

}  // namespace gcn::opencl
