#include "emu/check/footprint.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "emu/check/reporter.hpp"

namespace gcn::check {
namespace {

constexpr size_t kMaxShapesPerSite = 32;
constexpr size_t kMaxShapes = 8192;

bool is_one_run(emu::LaneMask lanes) {
  const emu::LaneMask run = lanes >> first_lane(lanes);
  return (run & (run + 1)) == 0;
}

using AddressArray = std::array<uint64_t, emu::kWaveSize>;

inline bool have_offsets(const AddressArray& addresses, uint64_t first, const AddressArray& offsets,
                         const AddressArray& active) {
  uint64_t difference = 0;
  for (unsigned lane = 0; lane < emu::kWaveSize; ++lane)
    difference |= (addresses[lane] - first - offsets[lane]) & active[lane];
  return difference == 0;
}
GCN_FOR_AVX2 bool have_offsets_avx2(const AddressArray& addresses, uint64_t first,
                                    const AddressArray& offsets, const AddressArray& active) {
  return have_offsets(addresses, first, offsets, active);
}

}  // namespace

Footprints::Footprints(emu::HostSimd simd)
    : have_offsets_(simd >= emu::HostSimd::avx2 ? have_offsets_avx2 : have_offsets) {}

bool overlaps(const Piece& piece, uint64_t address, unsigned width) {
  if ((address + width - 1) / kLineBytes < piece.line || address / kLineBytes > piece.line) return false;
  for (unsigned byte = 0; byte < width; ++byte) {
    if (piece.holds(address + byte)) return true;
  }
  return false;
}

inline void Footprints::add_range(uint64_t begin, uint64_t end, emu::LaneMask lanes) {
  while (begin < end) {
    const uint64_t line = begin / kLineBytes;
    const unsigned dword = begin / 4 % 64;
    if (begin % 4 != 0 || end - begin < 4) {
      const auto count = static_cast<unsigned>(std::min(4 - begin % 4, end - begin));
      pieces_[count_++] = {line, uint64_t{1} << dword, lanes,
                           static_cast<uint8_t>(emu::first_lanes(count) << (begin % 4))};
      begin += count;
    } else {
      const auto count = static_cast<unsigned>(std::min<uint64_t>(64 - dword, (end - begin) / 4));
      pieces_[count_++] = {line, emu::first_lanes(count) << dword, lanes, kWholeDword};
      begin += 4 * count;
    }
  }
}

// Lanes that meet in a line mostly share one piece.
void Footprints::add_each_lane(const emu::Access& access, emu::LaneMask lanes) {
  const unsigned width = access.bytes;
  uint64_t highest = 0;
  uint64_t address_bits = 0;
  emu::LaneMask wide = 0;
  size_t count = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint64_t address = access.address[first_lane(lanes)];
    const emu::LaneMask lane = lanes & -lanes;
    highest = std::max(highest, address);
    address_bits |= address;
    if (address % 4 + width > 4) {
      wide |= lane;
      continue;
    }
    const uint64_t line = address / kLineBytes;
    const auto bytes = static_cast<uint8_t>(((1U << width) - 1) << (address % 4));
    uint8_t& recent = recent_pieces_[(line + address % 4 * 32) % recent_pieces_.size()];
    // Without a branch, which could not be predicted.
    const bool is_known =
        (((pieces_[recent].line ^ line) | (pieces_[recent].bytes ^ bytes)) | (recent >= count ? 1 : 0)) == 0;
    pieces_[count] = {line, 0, 0, bytes};
    const size_t index = is_known ? recent : count;
    recent = static_cast<uint8_t>(index);
    count += !is_known;
    pieces_[index].dwords |= uint64_t{1} << (address / 4 % 64);
    pieces_[index].lanes |= lane;
  }
  count_ = count;
  emu::for_each_lane(wide, [&](unsigned lane) {
    add_range(access.address[lane], access.address[lane] + width, emu::lane_bit(lane));
  });
  footprint_.end = highest + width;
  footprint_.address_bits = address_bits;
}

inline void Footprints::add_shifted(const Shape& shape, uint64_t first_address) {
  const uint64_t lowest = first_address + shape.lowest;
  const uint64_t first_line = lowest / kLineBytes;
  const unsigned shift = lowest / 4 % 64;
  size_t count = 0;
  for (const Piece& piece : shape.pieces) {
    const uint64_t line = first_line + piece.line;
    const uint64_t low = piece.dwords << shift;
    const uint64_t high = piece.dwords >> 1 >> (63 - shift);
    if (count != 0 && pieces_[count - 1].line == line && pieces_[count - 1].bytes == piece.bytes) {
      pieces_[count - 1].dwords |= low;
    } else if (low != 0) {
      pieces_[count++] = {line, low, 0, piece.bytes};
    }
    if (high != 0) pieces_[count++] = {line + 1, high, 0, piece.bytes};
  }
  count_ = count;
  footprint_.end = first_address + shape.end;
  footprint_.address_bits = first_address | shape.offset_bits;
}

inline bool Footprints::fits(const Shape& shape, const emu::Access& access, emu::LaneMask lanes) const {
  const uint64_t first = access.address[first_lane(lanes)];
  const unsigned last = last_lane(lanes);
  return shape.lanes == lanes && shape.width == access.bytes && shape.byte_in_dword == first % 4 &&
         access.address[last] - first == shape.offsets[last] &&
         have_offsets_(access.address, first, shape.offsets, shape.active);
}

void Footprints::learn_shape(const emu::Access& access, emu::LaneMask lanes) {
  const uint64_t first = access.address[first_lane(lanes)];
  Shape& shape = shapes_.emplace_back(Shape{lanes, access.bytes, static_cast<uint8_t>(first % 4)});
  uint64_t lowest = first;
  uint64_t highest = first;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    shape.offsets[lane] = access.address[lane] - first;
    shape.offset_bits |= shape.offsets[lane];
    shape.active[lane] = ~uint64_t{0};
    lowest = std::min(lowest, access.address[lane]);
    highest = std::max(highest, access.address[lane]);
  });
  shape.lowest = lowest - first;
  shape.end = highest + access.bytes - first;

  std::map<uint64_t, uint8_t> bytes_by_dword;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    const uint64_t begin = access.address[lane] - lowest / 4 * 4;
    for (uint64_t byte = begin; byte < begin + access.bytes; ++byte)
      bytes_by_dword[byte / 4] |= 1U << (byte % 4);
  });
  std::map<std::pair<uint64_t, uint8_t>, uint64_t> dwords_by_piece;
  for (const auto& [dword, bytes] : bytes_by_dword)
    dwords_by_piece[{dword / 64, bytes}] |= uint64_t{1} << (dword % 64);
  for (const auto& [key, dwords] : dwords_by_piece)
    shape.pieces.push_back({key.first, dwords, 0, key.second});
}

inline bool Footprints::find_shape(const emu::Access& access, emu::LaneMask lanes, KnownShapes& known) {
  // A site whose addresses look random is tried again only now and then.
  constexpr uint32_t kPatience = 32;
  if (known.misses++ > kPatience && known.misses % kPatience != 0) return false;
  std::vector<uint16_t>& ids = known.ids;
  auto found = ids.begin();
  while (found != ids.end() && !fits(shapes_[*found], access, lanes)) ++found;
  if (found == ids.end()) {
    if (ids.size() == kMaxShapesPerSite || shapes_.size() == kMaxShapes) return false;
    found = ids.insert(ids.end(), static_cast<uint16_t>(shapes_.size()));
    learn_shape(access, lanes);
  }
  std::iter_swap(ids.begin(), found);
  known.misses = 0;
  return true;
}

const Footprint& Footprints::of(const emu::Access& access, KnownShapes& known) {
  const emu::LaneMask lanes = access.performed();
  const uint64_t first = access.address[first_lane(lanes)];
  count_ = 0;
  footprint_.address_bits = first;
  if (access.pattern == emu::AddressPattern::uniform) {
    footprint_.spread = {lanes, Spread::kUniform, access.bytes};
    footprint_.end = first + access.bytes;
    add_range(first, footprint_.end);
  } else if (access.pattern == emu::AddressPattern::consecutive && is_one_run(lanes)) {
    footprint_.spread = {first - uint64_t{first_lane(lanes)} * access.bytes, Spread::kConsecutive,
                         access.bytes};
    footprint_.end = access.address[last_lane(lanes)] + access.bytes;
    footprint_.address_bits |= access.bytes;
    add_range(first, footprint_.end);
  } else if (find_shape(access, lanes, known)) {
    footprint_.spread = {first, known.ids.front(), access.bytes};
    add_shifted(shapes_[known.ids.front()], first);
  } else {
    footprint_.spread = {0, Spread::kIrregular, access.bytes};
    add_each_lane(access, lanes);
  }
  footprint_.pieces = {pieces_.data(), count_};
  return footprint_;
}

emu::LaneMask Footprints::lanes_in(const Spread& spread, const Piece& piece) const {
  if (spread.shape == Spread::kIrregular || spread.shape == Spread::kUniform) return spread.key;
  const Shape* shape = spread.shape == Spread::kConsecutive ? nullptr : &shapes_[spread.shape];
  emu::LaneMask lanes = 0;
  emu::for_each_lane(shape != nullptr ? shape->lanes : emu::kAllLanes, [&](unsigned lane) {
    const uint64_t offset = shape != nullptr ? shape->offsets[lane] : uint64_t{lane} * spread.width;
    if (overlaps(piece, spread.key + offset, spread.width)) lanes |= emu::lane_bit(lane);
  });
  return lanes;
}

}  // namespace gcn::check
