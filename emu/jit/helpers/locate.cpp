// The helpers that test a guess about a whole wave: its pattern, or where its lanes lie in memory.
#include <algorithm>
#include <new>

#include "emu/jit/helpers/helpers.hpp"
#include "emu/jit/helpers/octets.hpp"
#include "emu/jit/helpers/runtime.hpp"
#include "emu/semantics/memory/private_frame.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::emu::jit {
namespace {

/// For a wave without active lanes. Its loads may still be made, from up to five dwords of private memory.
constexpr std::array<Lanes, 5> kNowhere{};

uint64_t locate_nowhere(Runtime& runtime) {
  *runtime.parts[0] = {};
  return detail_of(&kNowhere);
}

GCN_FOR_AVX2 uint64_t match(const HelperCall& /*call*/, Runtime& runtime) {
  const Lanes &values = runtime.lanes(0), &pattern = runtime.lanes(1);
  const __m256i base = octet::all(static_cast<uint32_t>(runtime.arguments[2]));
  __m256i strays = octet::all(0);
  octet::for_all(runtime.arguments[3], [&](unsigned lane, __m256i active) GCN_FOR_AVX2 {
    strays |= (_mm256_add_epi32(base, octet::load(&pattern[lane])) ^ octet::load(&values[lane])) & active;
  });
  return octet::is_zero(strays) ? 0 : 1;
}

/// The bytes around one address that an access may start at.
struct Room {
  std::byte* host = nullptr;
  uint64_t below = 0;
  uint64_t above = 0;
  uint32_t misalignment = 0;

  /// In `bytes`, which the guest has at [begin, end).
  static Room at(uint64_t address, std::byte* bytes, uint64_t begin, uint64_t end, uint32_t extent,
                 uint32_t misalignment) {
    if (address < begin || address >= end || end - address < extent || (address & misalignment) != 0)
      return {};
    return {bytes + (address - begin), address - begin, end - address - extent, misalignment};
  }
};

template <Space kSpace>
Room room_around(uint64_t address, uint64_t end, const MemoryAccess& access, const Runtime& runtime) {
  if (kSpace == Space::lds)
    return Room::at(address, runtime.lds_start, 0, end, access.bytes, access.misalignment);
  if (const emu::Region* region = runtime.surroundings->memory->region_at(address)) [[likely]] {
    const uint64_t first = access.stores() ? std::min(region->writable_begin, region->size) : 0;
    return Room::at(address, region->bytes + first, region->address + first,
                    std::min(end, region->address + region->size), access.bytes, access.misalignment);
  }
  if (!access.has_apertures || access.shape.kind == AccessKind::atomic) return {};
  // Some chips round a flat access to LDS down, by up to a dword.
  const uint64_t base = access.apertures.shared_base;
  return Room::at(address, runtime.lds_start, base, base + runtime.lds_size, access.bytes,
                  access.element_bytes() - 1);
}

/// The first active lane decides on the buffer. The others are tested by their distance from it.
template <Space kSpace, bool kHasUpperHalf>
GCN_FOR_AVX2 uint64_t locate(const HelperCall& call, Runtime& runtime) {
  constexpr uint64_t kFarthest = uint64_t{1} << 30;
  const LaneMask exec = runtime.arguments[2];
  if (exec == 0) return locate_nowhere(runtime);
  const Lanes &indices = runtime.lanes(1), &upper = runtime.lanes(4);
  const unsigned first = std::countr_zero(exec), shift = call.index_shift;
  const uint32_t index = indices[first];
  const uint64_t whole = kHasUpperHalf          ? index | uint64_t{upper[first]} << 32
                         : call.index_is_signed ? uint64_t(int64_t{int32_t(index)})
                                                : index;
  const Room room = room_around<kSpace>(runtime.arguments[0] + (whole << shift), runtime.arguments[3],
                                        call.access, runtime);
  if (room.host == nullptr) return 0;

  // Its place among all indices in order. No distance from it may wrap around.
  const uint32_t rank = call.index_is_signed ? index ^ 0x80000000 : index;
  const uint32_t below =
      std::min<uint64_t>(std::min(room.below, kFarthest) >> shift, rank) & ~(room.misalignment >> shift);
  const uint32_t span =
      below + std::min<uint64_t>(std::min(room.above, kFarthest) >> shift, UINT32_MAX - rank);
  const __m256i lowest = octet::all(index - below), first_upper = octet::all(upper[first]);
  const __m256i shifts = octet::all(shift);
  __m256i highest = octet::all(span), bits = octet::all(0), strays = octet::all(0);
  Lanes& offsets = *runtime.parts[0];
  octet::for_all(exec, [&](unsigned lane, __m256i active) GCN_FOR_AVX2 {
    const __m256i distance = _mm256_sub_epi32(octet::load(&indices[lane]), lowest) & active;
    const __m256i offset = kHasUpperHalf ? distance : _mm256_sllv_epi32(distance, shifts);
    octet::store(&offsets[lane], offset);
    highest = _mm256_max_epu32(highest, distance);
    bits |= offset;
    if (kHasUpperHalf) strays |= (octet::load(&upper[lane]) ^ first_upper) & active;
  });
  if (!octet::is_zero(strays | (highest ^ octet::all(span)) | (bits & octet::all(room.misalignment))))
    return 0;
  return detail_of(room.host - (uint64_t{below} << shift));
}

[[gnu::noinline]] std::byte* reach_new_frame(const HelperCall& call, Runtime& runtime, uint64_t end) {
  Scratch& scratch = runtime.seat->wave->scratch;
  const uint64_t base = runtime.arguments[0], format = runtime.arguments[1], offset = runtime.arguments[2];
  const std::array words = {uint32_t(base), uint32_t(base >> 32), uint32_t(format), uint32_t(format >> 32)};
  const PrivateFrame frame =
      call.access.has_descriptor
          ? PrivateFrame::of_descriptor(scratch, words.data(), uint32_t(offset), call.access.descriptor)
          : PrivateFrame::at(base, scratch);
  if (end > frame.size) return nullptr;
  const size_t bytes_before = scratch.host_bytes();
  try {
    std::byte* const start = scratch.reach(frame.start, static_cast<uint32_t>(end));
    // The region may hold pointers to where it was.
    runtime.has_moved_memory = scratch.host_bytes() != bytes_before;
    runtime.recent_frame = {base, runtime.seat, format, start, offset, call.access.has_descriptor, end};
    return runtime.has_moved_memory ? nullptr : start;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

/// The host's address of the frame in the first three arguments, if `end` bytes of it are in range.
[[gnu::always_inline]] inline std::byte* reach_frame(const HelperCall& call, Runtime& runtime, uint64_t end) {
  const RecentFrame& recent = runtime.recent_frame;
  const auto& given = runtime.arguments;
  const bool is_same = recent.seat == runtime.seat && recent.has_descriptor == call.access.has_descriptor &&
                       recent.base == given[0] && recent.format == given[1] && recent.offset == given[2];
  return is_same && end <= recent.end ? recent.start : reach_new_frame(call, runtime, end);
}

uint64_t open_private(const HelperCall& call, Runtime& runtime) {
  const uint64_t address = runtime.arguments[3];
  std::byte* const start =
      address % 4 == 0 ? reach_frame(call, runtime, Scratch::position_of(address + call.extent, 0)) : nullptr;
  return start != nullptr ? detail_of(start + Scratch::position_of(address, 0)) : 0;
}

uint64_t open_private_bytes(const HelperCall& call, Runtime& runtime) {
  if (runtime.arguments[4] == 0) return detail_of(&kNowhere);
  const uint64_t address = runtime.arguments[3], end = round_up(address + call.access.bytes, 4);
  if ((address & call.access.misalignment) != 0) return 0;
  std::byte* const start = reach_frame(call, runtime, Scratch::position_of(end, 0));
  return start != nullptr ? detail_of(start + Scratch::position_of(address - address % 4, 0)) : 0;
}

GCN_FOR_AVX2 uint64_t locate_private(const HelperCall& call, Runtime& runtime) {
  const LaneMask exec = runtime.arguments[4];
  if (exec == 0) return locate_nowhere(runtime);
  alignas(32) std::array<uint32_t, kOctetLanes> addresses, highest{};
  Lanes& offsets = *runtime.parts[0];
  const Lanes& given = runtime.lanes(3);
  __m256i most = octet::all(0), any = octet::all(0);
  octet::for_all(exec, [&](unsigned first, __m256i active) GCN_FOR_AVX2 {
    const __m256i own = octet::load(&given[first]) & active;
    most = _mm256_max_epu32(most, own);
    any |= own;
    octet::store(addresses.data(), own);
    for (unsigned k = 0; k < kOctetLanes; ++k)
      addresses[k] = Scratch::position_of<uint32_t>(addresses[k], first + k);
    octet::store(&offsets[first], octet::load(addresses.data()));
  });
  // A lane's bytes are adjacent only within a dword.
  if (!octet::is_zero(any & octet::all(call.access.element_bytes() - 1))) return 0;
  octet::store(highest.data(), most);
  const uint64_t end =
      Scratch::position_of((std::ranges::max(highest) & ~uint64_t{3}) + 4 * call.access.dwords(), 0);
  return detail_of(reach_frame(call, runtime, end));
}

}  // namespace

HelperCall match_call() { return {"match", match}; }

HelperCall locate_call(const MemoryAccess& access, bool has_upper_half, uint8_t shift, bool is_signed) {
  const auto function = access.space == Space::lds
                            ? (has_upper_half ? locate<Space::lds, true> : locate<Space::lds, false>)
                            : (has_upper_half ? locate<Space::global, true> : locate<Space::global, false>);
  return {.name = "locate",
          .function = function,
          .parts = 1,
          .access = access,
          .index_shift = shift,
          .index_is_signed = is_signed};
}

HelperCall locate_private_call(const MemoryAccess& access) {
  return {.name = "locate_private", .function = locate_private, .parts = 1, .access = access};
}

HelperCall open_private_call(const MemoryAccess& access, uint32_t extent) {
  return {.name = "open_private", .function = open_private, .access = access, .extent = extent};
}

HelperCall open_private_bytes_call(const MemoryAccess& access) {
  return {.name = "open_private_bytes", .function = open_private_bytes, .access = access};
}

}  // namespace gcn::emu::jit
