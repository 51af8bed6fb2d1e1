// Which bits of registers, LDS and private memory hold no defined value, and where that began.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "emu/check/footprint.hpp"
#include "emu/check/register_set.hpp"
#include "emu/check/site_facts.hpp"

namespace gcn::check {

/// The read that first met an undefined value. Later enumerators make the better explanation.
struct Origin {
  enum class Kind : uint8_t { unread, registers, scratch, variable, lds, global, past_buffer };

  /// For Kind::registers, the Register. For a variable, that of its mark in the code object.
  uint64_t address = 0;
  SiteId site = 0;
  Kind kind = Kind::unread;
  uint8_t wave = 0;
  uint8_t lane = 0;
  /// It went through arithmetic since, so it cannot be mere padding.
  bool computed = false;
};

/// The undefined bits of one dword, and where they came from.
struct Taint {
  uint32_t bits = 0;
  Origin origin;

  explicit operator bool() const { return bits != 0; }
  /// Storage that was never written has no origin, until a read gives it one.
  Taint read_by(const ProgramPoint& point, unsigned lane, Origin::Kind kind, uint64_t address) const {
    if (origin.kind != Origin::Kind::unread) return *this;
    return {bits,
            {address, point.blamed.site.number, kind, static_cast<uint8_t>(point.wave().index),
             static_cast<uint8_t>(lane)}};
  }
};

/// For 64 dwords: a VGPR, or a line of memory. They start out undefined.
class ShadowLine {
 public:
  /// The dwords with any undefined bit.
  uint64_t undefined() const { return undefined_; }
  /// The dwords that are wholly the result of arithmetic on undefined bits.
  uint64_t poisoned() const { return undefined_ & detailed_ & poisoned_; }
  void define(uint64_t dwords) { undefined_ &= ~dwords; }
  void forget() {
    undefined_ = ~uint64_t{0};
    detailed_ = 0;
  }

  Taint get(unsigned dword) const {
    if (!emu::has_lane(undefined_, dword)) return {};
    return emu::has_lane(detailed_, dword) ? (*details_)[dword] : Taint{~0U};
  }
  void set(unsigned dword, const Taint& taint) {
    if (!taint) return define(emu::lane_bit(dword));
    if (!details_) details_ = std::make_unique<std::array<Taint, 64>>();
    (*details_)[dword] = taint;
    undefined_ |= emu::lane_bit(dword);
    detailed_ |= emu::lane_bit(dword);
    poisoned_ &= ~emu::lane_bit(dword);
    if (taint.bits == ~0U && taint.origin.computed) poisoned_ |= emu::lane_bit(dword);
  }
  /// Sets the bits of `field` alone.
  void set(unsigned dword, const Taint& taint, uint32_t field) {
    const Taint old = get(dword);
    set(dword,
        {(old.bits & ~field) | (taint.bits & field), (taint.bits & field) != 0 ? taint.origin : old.origin});
  }

 private:
  uint64_t undefined_ = ~uint64_t{0};
  uint64_t detailed_ = 0;
  uint64_t poisoned_ = 0;
  std::unique_ptr<std::array<Taint, 64>> details_;
};

/// One bit for each vector register.
using VgprBits = std::array<uint64_t, isa::kVectorFileSize / 64>;

/// A few registers, in the form that ShadowRegisters handles fastest.
struct RegisterList {
  static constexpr size_t kScalarLines = (kFirstVgpr + 63) / 64;

  void add(Register id);

  std::array<uint64_t, kScalarLines> scalars{};
  /// How many words of `vgprs` are in use.
  unsigned vgpr_words = 0;
  VgprBits vgprs{};
};

/// The registers of one wave. A scalar register counts as undefined in all lanes or in none.
class ShadowRegisters {
 public:
  ShadowRegisters() { maybe_undefined_.fill(~uint64_t{0}); }

  /// These are wholly undefined afterwards, and the others defined.
  void reset(const RegisterList& undefined);
  /// In all lanes. Of the scalar registers, only those of the list count.
  bool are_all_defined(const RegisterList& scalars) {
    uint64_t suspects = 0;
    for (size_t word = 0; word < scalars_.size(); ++word)
      suspects |= scalars_[word].undefined() & scalars.scalars[word];
    if (suspects != 0) return false;
    for (const uint64_t word : maybe_undefined_) suspects |= word;
    return suspects == 0 || clear_suspects();
  }

  emu::LaneMask undefined(Register id) const {
    return is_vgpr(id) ? vgprs_[id - kFirstVgpr].undefined()
                       : -((scalars_[id / 64].undefined() >> (id % 64)) & 1);
  }
  bool are_defined(const RegisterList& list, emu::LaneMask lanes) const {
    uint64_t undefined = 0;
    for_each_maybe_undefined(list, [&](unsigned number) { undefined |= vgprs_[number].undefined(); });
    undefined &= lanes;
    for (size_t word = 0; word < scalars_.size(); ++word)
      undefined |= scalars_[word].undefined() & list.scalars[word];
    return undefined == 0;
  }
  RegisterSet undefined_among(const RegisterList& list, emu::LaneMask lanes) const;
  Taint peek(Register id, unsigned lane) const {
    return is_vgpr(id) ? vgprs_[id - kFirstVgpr].get(lane) : scalars_[id / 64].get(id % 64);
  }
  Taint read(const ProgramPoint& point, Register id, unsigned lane) const {
    return peek(id, lane).read_by(point, lane, Origin::Kind::registers, id);
  }
  /// `first` begins a pair of scalar registers.
  uint64_t undefined_bits_of_pair(Register first) const {
    return peek(first, 0).bits | uint64_t{peek(first + 1, 0).bits} << 32;
  }

  void define(Register id, emu::LaneMask lanes) {
    is_vgpr(id) ? vgprs_[id - kFirstVgpr].define(lanes) : scalars_[id / 64].define(emu::lane_bit(id % 64));
  }
  void define(const RegisterList& list, emu::LaneMask lanes) {
    for_each_maybe_undefined(list, [&](unsigned number) {
      vgprs_[number].define(lanes);
      maybe_undefined_[number / 64] ^= uint64_t{vgprs_[number].undefined() == 0} << (number % 64);
    });
    for (size_t index = 0; index < scalars_.size(); ++index) scalars_[index].define(list.scalars[index]);
  }
  void write(Register id, unsigned lane, const Taint& taint) {
    is_vgpr(id) ? line_of(id).set(lane, taint) : scalars_[id / 64].set(id % 64, taint);
  }
  /// `id` must be a vector register.
  ShadowLine& line_of(Register id) {
    const unsigned number = id - kFirstVgpr;
    maybe_undefined_[number / 64] |= emu::lane_bit(number % 64);
    return vgprs_[number];
  }

 private:
  template <class Visit>
  void for_each_maybe_undefined(const RegisterList& list, Visit visit) const {
    for (unsigned word = 0; word < list.vgpr_words; ++word) {
      for (uint64_t bits = list.vgprs[word] & maybe_undefined_[word]; bits != 0; bits &= bits - 1)
        visit(64 * word + first_lane(bits));
    }
  }

  /// False as soon as one of `maybe_undefined_` turns out to be so.
  bool clear_suspects();

  /// A vector register whose bit is clear is defined in all lanes.
  VgprBits maybe_undefined_;
  /// Each dword of these lines stands for one scalar register.
  std::array<ShadowLine, RegisterList::kScalarLines> scalars_;
  std::array<ShadowLine, isa::kVectorFileSize> vgprs_;
};

/// An LDS window, or a wave's scratch. It grows as far as it is touched.
class ShadowMemory {
 public:
  void reset();
  void reach(uint64_t end) {
    if (end > reached_) grow(end);
  }

  ShadowLine& line(uint64_t number) {
    defined_end_ = 0;
    return lines_[number];
  }
  /// Whether all dwords that the range touches are wholly defined.
  bool is_defined(uint64_t begin, uint64_t end) { return end <= defined_end_ || search(begin, end); }
  /// Of all below `end`. It may say false where `is_defined` would not.
  bool is_known_to_be_defined(uint64_t end) const { return end <= defined_end_; }
  bool may_be_undefined(const Footprint& footprint) const;
  uint64_t undefined_in(uint64_t line) const { return lines_[line].undefined(); }
  void define(uint64_t line, uint64_t dwords) { lines_[line].define(dwords); }
  void define(const Piece& piece) {
    piece.bytes == kWholeDword ? define(piece.line, piece.dwords) : define_bytes(piece);
  }

 private:
  void define_bytes(const Piece& piece);
  void grow(uint64_t end);
  bool search(uint64_t begin, uint64_t end);

  std::vector<ShadowLine> lines_;
  uint64_t reached_ = 0;
  /// All lines below this address are defined.
  uint64_t defined_end_ = 0;
};

}  // namespace gcn::check
