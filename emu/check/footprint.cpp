#include "emu/check/footprint.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "emu/check/reporter.hpp"

namespace gcn::check {
namespace {

constexpr size_t kMaxShapesPerSite = 16;
constexpr size_t kMaxShapes = 8192;

bool is_one_run(emu::LaneMask lanes) {
  const emu::LaneMask run = lanes >> first_lane(lanes);
  return (run & (run + 1)) == 0;
}

}  // namespace

bool overlaps(const Piece& piece, uint64_t address, unsigned width) {
  if ((address + width - 1) / kLineBytes < piece.line || address / kLineBytes > piece.line) return false;
  for (unsigned byte = 0; byte < width; ++byte) {
    if (piece.holds(address + byte)) return true;
  }
  return false;
}

inline void Footprints::add(uint64_t line, uint64_t dwords, uint8_t bytes, unsigned lane) {
  pieces_[count_++] = {line, dwords, bytes, static_cast<uint8_t>(lane)};
}

void Footprints::add_range(uint64_t begin, uint64_t end, unsigned lane) {
  while (begin < end) {
    const uint64_t line = begin / kLineBytes;
    const unsigned dword = begin / 4 % 64;
    if (begin % 4 != 0 || end - begin < 4) {
      const auto count = static_cast<unsigned>(std::min(4 - begin % 4, end - begin));
      add(line, uint64_t{1} << dword, static_cast<uint8_t>(emu::first_lanes(count) << (begin % 4)), lane);
      begin += count;
    } else {
      const auto count = static_cast<unsigned>(std::min<uint64_t>(64 - dword, (end - begin) / 4));
      add(line, emu::first_lanes(count) << dword, kWholeDword, lane);
      begin += 4 * count;
    }
  }
}

void Footprints::add_each_lane(const emu::Access& access, emu::LaneMask lanes) {
  uint64_t highest = 0;
  const unsigned width = access.bytes;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    const uint64_t address = access.address[lane];
    highest = std::max(highest, address);
    if (address % 4 + width <= 4) {
      add(address / kLineBytes, uint64_t{1} << (address / 4 % 64),
          static_cast<uint8_t>(((1U << width) - 1) << (address % 4)), lane);
    } else {
      add_range(address, address + width, lane);
    }
  });
  footprint_.end = highest + width;
}

void Footprints::add_shifted(const Shape& shape, uint64_t first_address) {
  const uint64_t lowest = first_address + shape.lowest;
  const uint64_t first_line = lowest / kLineBytes;
  const unsigned shift = lowest / 4 % 64;
  for (const Piece& piece : shape.pieces) {
    const uint64_t line = first_line + piece.line;
    const uint64_t low = piece.dwords << shift;
    const uint64_t high = piece.dwords >> 1 >> (63 - shift);
    if (count_ != 0 && pieces_[count_ - 1].line == line && pieces_[count_ - 1].bytes == piece.bytes) {
      pieces_[count_ - 1].dwords |= low;
    } else if (low != 0) {
      add(line, low, piece.bytes);
    }
    if (high != 0) add(line + 1, high, piece.bytes);
  }
  footprint_.end = first_address + shape.end;
}

bool Footprints::Shape::fits(const emu::Access& access, emu::LaneMask performed) const {
  const uint64_t first = access.address[first_lane(performed)];
  const unsigned last = last_lane(performed);
  if (lanes != performed || access.address[last] - first != offsets[last] || first % 4 != byte_in_dword ||
      width != access.bytes) {
    return false;
  }
  uint64_t difference = 0;
  for (unsigned lane = 0; lane < emu::kWaveSize; ++lane) {
    difference |= (access.address[lane] - first - offsets[lane]) & active[lane];
  }
  return difference == 0;
}

void Footprints::learn_shape(const emu::Access& access, emu::LaneMask lanes) {
  const uint64_t first = access.address[first_lane(lanes)];
  Shape& shape = shapes_.emplace_back(Shape{lanes, access.bytes, static_cast<uint8_t>(first % 4)});
  uint64_t lowest = first;
  uint64_t highest = first;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    shape.offsets[lane] = access.address[lane] - first;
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
    shape.pieces.push_back({key.first, dwords, key.second, 0});
}

bool Footprints::find_shape(const emu::Access& access, emu::LaneMask lanes, KnownShapes& known) {
  auto found =
      std::find_if(known.begin(), known.end(), [&](uint16_t id) { return shapes_[id].fits(access, lanes); });
  if (found == known.end()) {
    if (known.size() == kMaxShapesPerSite || shapes_.size() == kMaxShapes) return false;
    found = known.insert(known.end(), static_cast<uint16_t>(shapes_.size()));
    learn_shape(access, lanes);
  }
  std::iter_swap(known.begin(), found);
  return true;
}

const Footprint& Footprints::of(const emu::Access& access, KnownShapes& known) {
  const emu::LaneMask lanes = access.performed();
  const uint64_t first = access.address[first_lane(lanes)];
  count_ = 0;
  if (access.pattern == emu::AddressPattern::uniform) {
    footprint_.spread = {lanes, Spread::kUniform, access.bytes};
    footprint_.end = first + access.bytes;
    add_range(first, footprint_.end);
  } else if (access.pattern == emu::AddressPattern::consecutive && is_one_run(lanes)) {
    footprint_.spread = {first - uint64_t{first_lane(lanes)} * access.bytes, Spread::kConsecutive,
                         access.bytes};
    footprint_.end = access.address[last_lane(lanes)] + access.bytes;
    add_range(first, footprint_.end);
  } else if (find_shape(access, lanes, known)) {
    footprint_.spread = {first, known.front(), access.bytes};
    add_shifted(shapes_[known.front()], first);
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
