#include "emu/check/undefined/shadow.hpp"

#include <algorithm>

namespace gcn::check {
namespace {

uint32_t bits_of_bytes(uint8_t bytes) {
  uint32_t bits = 0;
  emu::for_each_lane(bytes, [&bits](unsigned byte) { bits |= 0xffU << (8 * byte); });
  return bits;
}

}  // namespace

void RegisterList::add(Register id) {
  const unsigned number = is_vgpr(id) ? id - kFirstVgpr : id;
  (is_vgpr(id) ? vgprs[number / 64] : scalars[number / 64]) |= emu::lane_bit(number % 64);
  if (is_vgpr(id)) vgpr_words = std::max(vgpr_words, number / 64 + 1);
}

RegisterSet ShadowRegisters::undefined_among(const RegisterList& list, emu::LaneMask lanes) const {
  RegisterSet found;
  for_each_maybe_undefined(list, [&](unsigned number) {
    if ((vgprs_[number].undefined() & lanes) != 0) found.add(vgpr(number));
  });
  for (unsigned word = 0; word < scalars_.size(); ++word) {
    emu::for_each_lane(scalars_[word].undefined() & list.scalars[word],
                       [&](unsigned bit) { found.add(static_cast<Register>(64 * word + bit)); });
  }
  return found;
}

void ShadowRegisters::reset(const RegisterList& undefined) {
  for (size_t word = 0; word < scalars_.size(); ++word) {
    scalars_[word].forget();
    scalars_[word].define(~undefined.scalars[word]);
  }
  uint64_t any = 0;
  for (const uint64_t word : maybe_undefined_) any |= word;
  if (any == 0 && undefined.vgpr_words == 0) return;
  for (size_t word = 0; word < maybe_undefined_.size(); ++word) {
    emu::for_each_lane(maybe_undefined_[word] & ~undefined.vgprs[word],
                       [&](unsigned bit) { vgprs_[64 * word + bit].define(emu::kAllLanes); });
    emu::for_each_lane(undefined.vgprs[word], [&](unsigned bit) { vgprs_[64 * word + bit].forget(); });
  }
  maybe_undefined_ = undefined.vgprs;
}

[[gnu::noinline]] bool ShadowRegisters::clear_suspects() {
  for (size_t word = 0; word < maybe_undefined_.size(); ++word) {
    for (uint64_t& bits = maybe_undefined_[word]; bits != 0; bits &= bits - 1) {
      if (vgprs_[64 * word + first_lane(bits)].undefined() != 0) return false;
    }
  }
  return true;
}

void ShadowMemory::reset() {
  for (uint64_t number = 0; number < reached_ / kLineBytes; ++number) lines_[number].forget();
  reached_ = defined_end_ = 0;
}

[[gnu::noinline]] void ShadowMemory::grow(uint64_t end) {
  const uint64_t count = (end + kLineBytes - 1) / kLineBytes;
  if (count > lines_.size()) lines_.resize(count);
  reached_ = count * kLineBytes;
}

bool ShadowMemory::search(uint64_t begin, uint64_t end) {
  while (defined_end_ < end && lines_[defined_end_ / kLineBytes].undefined() == 0) defined_end_ += kLineBytes;
  if (end <= defined_end_) return true;
  uint64_t wanted = ~uint64_t{0} << (begin / 4 % 64);
  const uint64_t last = (end - 1) / kLineBytes;
  for (uint64_t number = begin / kLineBytes; number < last; ++number, wanted = ~uint64_t{0}) {
    if ((lines_[number].undefined() & wanted) != 0) return false;
  }
  return (lines_[last].undefined() & wanted) << (63 - (end - 1) / 4 % 64) == 0;
}

bool ShadowMemory::may_be_undefined(const Footprint& footprint) const {
  uint64_t undefined = 0;
  for (const Piece& piece : footprint.pieces) undefined |= lines_[piece.line].undefined() & piece.dwords;
  return undefined != 0;
}

[[gnu::noinline]] void ShadowMemory::define_bytes(const Piece& piece) {
  ShadowLine& shadow = lines_[piece.line];
  emu::for_each_lane(piece.dwords & shadow.undefined(),
                     [&](unsigned dword) { shadow.set(dword, {}, bits_of_bytes(piece.bytes)); });
}

}  // namespace gcn::check
