// What each atomic operation makes of the value in memory, in whatever space it lies.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emu/semantics/memory/access.hpp"
#include "emu/state/mode.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu {

/// What a float atomic does with unusual numbers. It always rounds to nearest even.
struct FloatAtomicRules {
  FloatMode denormals;
  /// In a minimum or a maximum. Else any NaN loses.
  bool signalling_nan_wins = false;
};

FloatAtomicRules float_rules_of(const Access& access, Mode mode);

/// `Word` is uint32_t or uint64_t.
template <class Word>
Word float_atomic_result(isa::Atomic atomic, Word old, Word data, Word compared, FloatAtomicRules rules);

/// Each dword of `data` whose top bit is set replaces that of `old`, without that bit.
constexpr uint64_t exchange_flagged_dwords(uint64_t old, uint64_t data) {
  constexpr uint64_t kFlags = 0x8000'0000'8000'0000;
  const uint64_t replaced = ((data & kFlags) >> 31) * 0xffff'ffff;
  return (old & ~replaced) | (data & replaced & ~kFlags);
}

/// `second` is as Access::second_source describes it.
template <class Word>
inline Word atomic_result(isa::Atomic atomic, Word old, Word data, Word second, FloatAtomicRules rules) {
  using Signed = std::make_signed_t<Word>;
  using isa::Atomic;
  switch (atomic) {
    case Atomic::swap: return data;
    case Atomic::cmpswap: return old == second ? data : old;
    case Atomic::add: return old + data;
    case Atomic::sub: return old - data;
    case Atomic::rsub: return data - old;
    case Atomic::inc: return old >= data ? 0 : old + 1;
    case Atomic::dec: return old == 0 || old > data ? data : old - 1;
    case Atomic::smin: return static_cast<Signed>(data) < static_cast<Signed>(old) ? data : old;
    case Atomic::smax: return static_cast<Signed>(data) > static_cast<Signed>(old) ? data : old;
    case Atomic::umin: return data < old ? data : old;
    case Atomic::umax: return data > old ? data : old;
    case Atomic::bit_and: return old & data;
    case Atomic::bit_or: return old | data;
    case Atomic::bit_xor: return old ^ data;
    case Atomic::mskor: return (old & ~data) | second;
    case Atomic::wrap: return old >= data ? old - data : old + second;
    case Atomic::condxchg: return static_cast<Word>(exchange_flagged_dwords(old, data));
    default: return float_atomic_result(atomic, old, data, second, rules);
  }
}

}  // namespace gcn::emu
