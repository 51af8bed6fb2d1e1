// Copies and fills, of up to three dimensions.
#include <algorithm>
#include <cstring>

#include "emu/hip/device.hpp"
#include "emu/hip/operation.hpp"
#include "emu/host/fill.hpp"

namespace gcn::hip {
namespace {

constexpr size_t kLargestPitch = INT32_MAX;

/// Where the rows of a transfer lie, from its first byte.
struct Rows {
  Position extent;
  size_t pitch;
  size_t slice_pitch;

  size_t count() const { return extent.y * extent.z; }
  size_t offset_of(size_t row) const { return row % extent.y * pitch + row / extent.y * slice_pitch; }

  /// From the first byte to the last, if they lie at `position`.
  size_t span_from(const Position& position) const {
    const auto wide = [](size_t number) { return static_cast<double>(number); };
    const double end = (wide(position.z) + wide(extent.z) - 1) * wide(slice_pitch) +
                       (wide(position.y) + wide(extent.y) - 1) * wide(pitch) + wide(position.x) +
                       wide(extent.x);
    require(end < wide(emu::AddressSpace::kEnd), Status::InvalidValue,
            "the region ends past the address space");
    return offset_of(count() - 1) + extent.x;
  }
};

Rows rows_of(const PitchedPointer& memory, const Position& extent) {
  return {extent, memory.pitch, memory.pitch * memory.height};
}

Rows rows_of(const Fill& fill) {
  const FillParameters& shape = fill.parameters;
  return {{shape.width * shape.element_size, shape.height, fill.slices}, shape.pitch, fill.slice_pitch};
}

Place place_of_side(const PitchedPointer& memory, const Position& position, const Position& extent,
                    const char* role) {
  require(memory.pointer != nullptr, Status::InvalidValue, "{} is null", role);
  const Rows rows = rows_of(memory, extent);
  const size_t span = rows.span_from(position);
  require(extent.x <= memory.pitch && (rows.count() == 1 || memory.pitch < kLargestPitch),
          Status::InvalidPitchValue, "{} has the pitch {}, for rows of {} bytes", role, memory.pitch,
          extent.x);
  require(position.x + extent.x <= memory.pitch &&
              (position.z + extent.z == 1 || position.y + extent.y <= memory.height),
          Status::InvalidValue, "the region leaves the rows or the slices of {}", role);
  const size_t offset = position.z * rows.slice_pitch + position.y * rows.pitch + position.x;
  // From the pointer on, so that an offset cannot lead out of its allocation unnoticed.
  Place place = place_of(memory.pointer, offset + span, role);
  place.bytes += offset;
  if (place.address != 0) place.address += offset;
  return place;
}

uint64_t offset_in_buffer(const Place& place) { return place.address - place.buffer->address(); }

void note_rows(host::Work& work, emu::AccessKind kind, const Place& place, const Rows& rows) {
  work.uses_host_memory |= place.address == 0;
  const bool is_guarded = place.is_hosts && work.host_rows.rows.empty();
  if (is_guarded) work.host_rows.is_destination = kind == emu::AccessKind::store;
  const uint64_t start =
      place.address != 0 ? place.address : check::TouchedMemory::address_of_host(place.bytes);
  for (size_t row = 0; work.touched && row < rows.count(); ++row) {
    work.touched->add(kind, start + rows.offset_of(row), rows.extent.x);
    if (is_guarded && place.address != 0)
      work.host_rows.rows.emplace_back(place.bytes + rows.offset_of(row), rows.extent.x);
  }
}

}  // namespace

Copy Copy::of(const CopyParameters& parameters) {
  const auto& [source_array, source_position, source, destination_array, destination_position, destination,
               extent, kind] = parameters;
  require((source_array == nullptr || source.pointer == nullptr) &&
              (destination_array == nullptr || destination.pointer == nullptr),
          Status::InvalidValue, "a side has both an array and a pointer");
  require(source_array == nullptr && destination_array == nullptr, Status::NotSupported,
          "gcnemu has no arrays or textures");
  require((kind >= CopyKind::host_to_host && kind <= CopyKind::by_pointers) ||
              kind == CopyKind::device_to_device_without_units,
          Status::InvalidMemcpyDirection, "{} is no kind of copy", static_cast<int>(kind));
  if (extent.x == 0 || extent.y == 0 || extent.z == 0) return {parameters};
  // As in HIP, the pointers decide the direction.
  return {parameters, place_of_side(source, source_position, extent, "the source"),
          place_of_side(destination, destination_position, extent, "the destination")};
}

Copy Copy::of(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
              CopyKind kind) {
  return of({.source = {const_cast<void*>(from), from_pitch, width, height},
             .destination = {to, to_pitch, width, height},
             .extent = {width, height, 1},
             .kind = kind});
}

Copy Copy::of(void* to, const void* from, size_t size, CopyKind kind) {
  return of(to, size, from, size, size, 1, kind);
}

host::Work work_for(const Copy& copy) {
  if (copy.is_empty()) return {};
  const Rows from = rows_of(copy.parameters.source, copy.parameters.extent);
  const Rows to = rows_of(copy.parameters.destination, copy.parameters.extent);
  host::Work work =
      scheduler().transfer(current_call(), [=, source = copy.source, destination = copy.destination] {
        const size_t width = from.extent.x;
        for (size_t row = 0; row < from.count(); ++row) {
          if (source.buffer && !destination.is_hosts && destination.buffer) {
            destination.buffer->copy_from(*source.buffer, offset_in_buffer(source) + from.offset_of(row),
                                          offset_in_buffer(destination) + to.offset_of(row), width);
            continue;
          }
          std::memmove(destination.bytes + to.offset_of(row), source.bytes + from.offset_of(row), width);
          if (destination.buffer)
            destination.buffer->mark_initialised(offset_in_buffer(destination) + to.offset_of(row), width);
        }
      });
  note_rows(work, emu::AccessKind::load, copy.source, from);
  note_rows(work, emu::AccessKind::store, copy.destination, to);
  return work;
}

Fill Fill::of(const FillParameters& parameters, size_t slices, size_t slice_pitch) {
  const unsigned element = parameters.element_size;
  require(element == 1 || element == 2 || element == 4, Status::InvalidValue,
          "an element has 1, 2 or 4 bytes, not {}", element);
  require(parameters.width < emu::AddressSpace::kEnd, Status::InvalidValue,
          "the region ends past the address space");
  Fill fill{parameters, slices, slice_pitch};
  const Rows rows = rows_of(fill);
  if (rows.extent.x == 0 || rows.extent.y == 0 || slices == 0) return fill;
  require(rows.extent.y == 1 || rows.extent.x <= rows.pitch, Status::InvalidValue,
          "rows of {} bytes do not fit the pitch {}", rows.extent.x, rows.pitch);
  fill.destination = place_of(parameters.destination, rows.span_from({}), "the destination");
  require(fill.destination.address != 0, Status::InvalidValue,
          "the destination is the host's own memory, and is not registered");
  return fill;
}

host::Work work_for(const Fill& fill) {
  if (fill.destination.bytes == nullptr) return {};
  const Rows rows = rows_of(fill);
  host::Work work = scheduler().transfer(current_call(), [=] {
    const Place& place = fill.destination;
    const auto pattern =
        std::as_bytes(std::span(&fill.parameters.value, 1)).first(fill.parameters.element_size);
    for (size_t row = 0; row < rows.count(); ++row) {
      host::fill_with_pattern({place.bytes + rows.offset_of(row), rows.extent.x}, pattern);
      if (place.buffer)
        place.buffer->mark_initialised(offset_in_buffer(place) + rows.offset_of(row), rows.extent.x);
    }
  });
  note_rows(work, emu::AccessKind::store, fill.destination, rows);
  return work;
}

}  // namespace gcn::hip
