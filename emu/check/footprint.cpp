#include "emu/check/footprint.hpp"

#include <algorithm>

namespace gcn::check {
namespace {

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

emu::LaneMask lanes_touching(const emu::Access& access, const Piece& piece, emu::LaneMask among) {
  emu::LaneMask lanes = 0;
  emu::for_each_lane(access.performed() & among, [&](unsigned lane) {
    if (overlaps(piece, access.address[lane], access.bytes)) lanes |= emu::lane_bit(lane);
  });
  return lanes;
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
template <class AddressOf>
[[gnu::noinline]] void Footprints::add_each_lane(emu::LaneMask lanes, uint8_t width, AddressOf address_of) {
  footprint_.lane_map = {0, LaneMap::kIrregular, width};
  uint64_t highest = 0;
  uint64_t address_bits = 0;
  emu::LaneMask wide = 0;
  size_t count = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint64_t address = addresses_[first_lane(lanes)] = address_of(first_lane(lanes));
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
    add_range(address_of(lane), address_of(lane) + width, emu::lane_bit(lane));
  });
  footprint_.end = highest + width;
  footprint_.address_bits = address_bits;
  footprint_.addresses = addresses_.data();
}

[[gnu::noinline]] void Footprints::add_shifted(uint16_t id, uint64_t first_address) {
  const Pattern& pattern = patterns_[id];
  size_t count = 0;
  all_shifted(pattern.pieces, first_address + pattern.span.lowest, [&](const Piece& piece) {
    if (count != 0 && pieces_[count - 1].line == piece.line && pieces_[count - 1].bytes == piece.bytes) {
      pieces_[count - 1].dwords |= piece.dwords;
    } else {
      pieces_[count++] = piece;
    }
    return true;
  });
  count_ = count;
  footprint_.lane_map = {first_address, id, pattern.width};
  footprint_.addresses = nullptr;
  footprint_.end = first_address + pattern.span.highest + pattern.width;
  footprint_.address_bits = first_address | pattern.span.bits;
}

const Footprint& Footprints::of(const LaneAddresses& addresses, uint16_t pattern) {
  made_for_ = {};
  if (pattern != LaneMap::kIrregular) {
    add_shifted(pattern, addresses.first);
  } else {
    add_each_lane(addresses.lanes, addresses.width,
                  [first = addresses.first, base = addresses.base(), values = addresses.values](
                      unsigned lane) { return first + static_cast<int32_t>((*values)[lane] - base); });
  }
  footprint_.pieces = {pieces_.data(), count_};
  return footprint_;
}

[[gnu::noinline]] void Footprints::make(const LaneAddresses& addresses, const Arrangement& arrangement) {
  if (arrangement.pattern == LaneMap::kIrregular) return make_irregular(addresses, arrangement.span);
  add_shifted(arrangement.pattern, addresses.first);
  footprint_.pieces = {pieces_.data(), count_};
}

[[gnu::noinline]] void Footprints::make_irregular(LaneAddresses addresses, const LaneSpan& span) {
  constexpr uint64_t kFewLines = 5;
  const uint64_t first_line = (addresses.first + span.lowest) / kLineBytes;
  const uint64_t last_line = (addresses.first + span.highest) / kLineBytes;
  const uint64_t address_bits = addresses.first | span.bits;
  if (addresses.width != 4 || address_bits % 4 != 0 || last_line - first_line >= kFewLines) {
    of(addresses, LaneMap::kIrregular);
    return;
  }
  const uint32_t base = addresses.base() + static_cast<uint32_t>(first_line * kLineBytes - addresses.first);
  count_ = 0;
  if (first_line == last_line) {
    pieces_[count_++] = {first_line, scans_.dwords(*addresses.values, base, addresses.lanes), addresses.lanes,
                         kWholeDword};
  } else {
    std::array<uint64_t, kFewLines> dwords{};
    std::array<emu::LaneMask, kFewLines> lanes{};
    emu::for_each_lane(addresses.lanes, [&](unsigned lane) {
      const uint32_t offset = (*addresses.values)[lane] - base;
      dwords[offset / kLineBytes] |= uint64_t{1} << (offset % kLineBytes / 4);
      lanes[offset / kLineBytes] |= emu::lane_bit(lane);
    });
    for (size_t index = 0; index < kFewLines; ++index) {
      pieces_[count_] = {first_line + index, dwords[index], lanes[index], kWholeDword};
      count_ += dwords[index] != 0;
    }
  }
  footprint_ = {{pieces_.data(), count_},
                {0, LaneMap::kIrregular, 4},
                addresses.first + span.highest + 4,
                address_bits};
}

const Footprint& Footprints::of(const emu::Access& access, KnownPatterns& known) {
  const emu::LaneMask lanes = access.performed();
  const uint64_t first = access.address[first_lane(lanes)];
  made_for_ = {};
  count_ = 0;
  footprint_.address_bits = first;
  footprint_.addresses = nullptr;
  if (access.pattern == emu::AddressPattern::uniform) {
    footprint_.lane_map = {lanes, LaneMap::kUniform, access.bytes};
    footprint_.end = first + access.bytes;
    add_range(first, footprint_.end);
  } else if (access.pattern == emu::AddressPattern::consecutive && is_one_run(lanes)) {
    footprint_.lane_map = {first - uint64_t{first_lane(lanes)} * access.bytes, LaneMap::kConsecutive,
                           access.bytes};
    footprint_.end = access.address[last_lane(lanes)] + access.bytes;
    footprint_.address_bits |= access.bytes;
    add_range(first, footprint_.end);
  } else if (const uint16_t pattern = find_pattern(access, known); pattern != LaneMap::kIrregular) {
    add_shifted(pattern, first);
  } else {
    add_each_lane(lanes, access.bytes, [&access](unsigned lane) { return access.address[lane]; });
  }
  footprint_.pieces = {pieces_.data(), count_};
  return footprint_;
}

}  // namespace gcn::check
