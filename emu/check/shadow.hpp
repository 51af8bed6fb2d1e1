// Which bits of registers, LDS and private memory hold no defined value, and where that began.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "emu/check/footprint.hpp"
#include "emu/check/register_set.hpp"
#include "emu/check/site_facts.hpp"
#include "emu/exec/dispatch.hpp"

namespace gcn::check {

/// The read that first met an undefined value. Later enumerators make the better explanation.
struct Origin {
  enum class Kind : uint8_t { unread, registers, scratch, lds, global, past_buffer };

  /// Or the register.
  uint64_t address = 0;
  SiteId site = 0;
  Kind kind = Kind::unread;
  uint8_t wave = 0;
  uint8_t lane = 0;
  /// It went through arithmetic since, so it cannot be mere padding.
  bool computed = false;
};

/// Of one dword.
struct Taint {
  uint32_t bits = 0;
  Origin origin;

  explicit operator bool() const { return bits != 0; }
  /// Storage that was never written has no origin, until a read gives it one.
  Taint read_by(const Moment& moment, unsigned lane, Origin::Kind kind, uint64_t address) const {
    if (origin.kind != Origin::Kind::unread) return *this;
    return {bits,
            {address, moment.blamed.site.number, kind, static_cast<uint8_t>(moment.wave().index),
             static_cast<uint8_t>(lane)}};
  }
};

/// For 64 dwords: a VGPR, or a line of memory. They start out undefined.
class ShadowRow {
 public:
  /// The dwords with any undefined bit.
  uint64_t undefined() const { return undefined_; }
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
  }
  /// Sets the bits of `field` alone.
  void set(unsigned dword, const Taint& taint, uint32_t field) {
    const Taint old = get(dword);
    set(dword,
        {(old.bits & ~field) | (taint.bits & field), (taint.bits & field) != 0 ? taint.origin : old.origin});
  }
  /// For a scalar register: dword 0 stands for all.
  void set_all(const Taint& taint) {
    set(0, taint);
    undefined_ = taint ? ~uint64_t{0} : 0;
  }

 private:
  uint64_t undefined_ = ~uint64_t{0};
  uint64_t detailed_ = 0;
  std::unique_ptr<std::array<Taint, 64>> details_;
};

/// The registers of one wave. A scalar register counts as undefined in all lanes or in none.
class ShadowRegisters {
 public:
  void reset(const emu::Dispatch& dispatch, const emu::Wave& wave);

  emu::LaneMask undefined(Register id) const { return rows_[id].undefined(); }
  Taint peek(Register id, unsigned lane) const { return rows_[id].get(is_vgpr(id) ? lane : 0); }
  Taint read(const Moment& moment, Register id, unsigned lane) const {
    return peek(id, lane).read_by(moment, lane, Origin::Kind::registers, id);
  }
  /// Of a scalar register pair.
  uint64_t undefined_bits_of_pair(Register first) const {
    return peek(first, 0).bits | uint64_t{peek(first + 1, 0).bits} << 32;
  }

  void define(Register id, emu::LaneMask lanes) { rows_[id].define(is_vgpr(id) ? lanes : emu::kAllLanes); }
  void write(Register id, unsigned lane, const Taint& taint) {
    is_vgpr(id) ? rows_[id].set(lane, taint) : rows_[id].set_all(taint);
  }
  ShadowRow& row(Register id) { return rows_[id]; }

 private:
  std::array<ShadowRow, kRegisterCount> rows_;
};

/// An LDS window, or a wave's scratch. It grows as far as it is touched.
class ShadowMemory {
 public:
  void reset();
  void reach(uint64_t end) {
    if (end > reached_) grow(end);
  }

  ShadowRow& line(uint64_t number) { return lines_[number]; }
  bool may_be_undefined(const Footprint& footprint) const;
  void define(const Footprint& footprint);

 private:
  void grow(uint64_t end);

  std::vector<ShadowRow> lines_;
  uint64_t reached_ = 0;
};

}  // namespace gcn::check
