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

void ShadowRegisters::reset(const emu::Dispatch& dispatch, const emu::Wave& wave) {
  for (ShadowLine& scalars : scalars_) scalars.forget();
  maybe_undefined_.fill(~uint64_t{0});
  for (size_t number = 0; number < std::min(wave.vgpr.size(), vgprs_.size()); ++number)
    vgprs_[number].forget();

  const emu::InitialRegisters& initial = dispatch.registers;
  const size_t sgprs = initial.user_sgprs.size() +
                       std::count(initial.group_id.begin(), initial.group_id.end(), true) +
                       initial.group_info + initial.scratch_offset;
  scalars_[0].define(emu::first_lanes(sgprs));
  for (unsigned d = 0; d < initial.item_id_dimensions; ++d) define(vgpr(d), wave.exec());
  if (initial.flat_scratch)
    scalars_[isa::kFlatScratch / 64].define(emu::LaneMask{3} << isa::kFlatScratch % 64);
  // XNACK_MASK and the trap addresses are the hardware's to set.
  for (Register id = isa::kExec; id < isa::kScalarFileSize; ++id) define(id, emu::kAllLanes);
  define(kNoRegister, emu::kAllLanes);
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

[[gnu::noinline]] void ShadowMemory::define(const Footprint& footprint) {
  for (const Piece& piece : footprint.pieces) {
    ShadowLine& shadow = lines_[piece.line];
    if (piece.bytes == kWholeDword) {
      shadow.define(piece.dwords);
    } else {
      emu::for_each_lane(piece.dwords & shadow.undefined(),
                         [&](unsigned dword) { shadow.set(dword, {}, bits_of_bytes(piece.bytes)); });
    }
  }
}

}  // namespace gcn::check
