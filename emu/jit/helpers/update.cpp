// The helpers for atomics, at offsets that are known to be in range.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

#include "emu/jit/helpers/helpers.hpp"
#include "emu/jit/helpers/octets.hpp"
#include "emu/jit/helpers/runtime.hpp"
#include "emu/semantics/memory/atomics.hpp"
#include "emu/semantics/memory/movement.hpp"

namespace gcn::emu::jit {
namespace {

GCN_OCTET_FUNCTION bool are_all_same(const Lanes& offsets, LaneMask lanes) {
  const __m256i first = octet::all(offsets[std::countr_zero(lanes)]);
  __m256i strays = octet::all(0);
  octet::for_all(lanes, [&](unsigned lane, __m256i active)
                            GCN_FOR_AVX2 { strays |= (octet::load(&offsets[lane]) ^ first) & active; });
  return octet::is_zero(strays);
}

/// The arguments of an atomic on dwords.
struct DwordAtomic {
  DwordAtomic(const Runtime& runtime, isa::Atomic atomic)
      : bytes(runtime.pointer<std::byte>(0)),
        offsets(runtime.lanes(1)),
        exec(runtime.arguments[2]),
        data(runtime.lanes(kFirstData)),
        second(runtime.lanes(kFirstData + (atomic == isa::Atomic::cmpswap ? 1 : 0))) {}

  uint32_t& word(unsigned lane) const { return *reinterpret_cast<uint32_t*>(bytes + offsets[lane]); }
  template <isa::Atomic kAtomic>
  uint32_t result(uint32_t old, unsigned lane) const {
    return atomic_result<uint32_t>(kAtomic, old, data[lane], second[lane], {});
  }

  std::byte* bytes;
  const Lanes& offsets;
  LaneMask exec;
  const Lanes& data;
  const Lanes& second;
};

/// Where no other host thread makes atomics. An OpenCL host may still store to a buffer that it has mapped,
/// and a lane that only polls must not undo that.
template <isa::Atomic kAtomic, bool kIsInBuffer>
GCN_FOR_AVX2 uint64_t update_unshared(const HelperCall& call, Runtime& runtime) {
  const DwordAtomic given(runtime, kAtomic);
  const auto update = [&](unsigned lane) {
    uint32_t& word = given.word(lane);
    const uint32_t old = word, result = given.result<kAtomic>(old, lane);
    if (!kIsInBuffer || result != old) word = result;
    return old;
  };
  if (call.parts != 0) {
    for_each_lane(given.exec, [&, old = runtime.parts[0]](unsigned lane) { (*old)[lane] = update(lane); });
  } else if (given.exec == kAllLanes) {
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < kWaveSize; ++lane) update(lane);
  } else {
    for_each_lane(given.exec, update);
  }
  return 0;
}

/// Any atomic, the interpreter's way.
GCN_FOR_AVX2 uint64_t update(const HelperCall& call, Runtime& runtime) {
  const MemoryAccess& access = call.access;
  Access record(access.shape, runtime.arguments[2]);
  if (record.lanes == 0) return 0;
  const Lanes& offsets = runtime.lanes(1);
  std::ranges::copy(offsets, record.address.begin());
  record.space = access.space;
  if (are_all_same(offsets, record.lanes)) record.pattern = AddressPattern::uniform;

  const unsigned dwords = access.dwords();
  std::array<Lanes, 4> operands;
  for (unsigned k = 0; k < (record.second_source ? 2 : 1) * dwords; ++k)
    operands[k] = runtime.lanes(kFirstData + k);
  record.values = operands.data();
  if (record.second_source) record.second_values = &operands[dwords];
  std::array<Lanes, 2> old;
  runtime.restore_float_mode();
  move_data(record, record.lanes, {runtime.pointer<std::byte>(0), 0, access.space == Space::global},
            access.mode, old.data());
  for (unsigned k = 0; k < call.parts; ++k) *runtime.parts[k] = old[k];
  if (access.space == Space::global) runtime.seat->wave->note_possible_spin();
  return 0;
}

/// Times a few of the updates that take locks, for Surroundings::time_lost_to_locks.
template <class Update>
void sample_time_of(Runtime& runtime, LaneMask lanes, Update update) {
  // A prime, so that each atomic of a loop has its turn.
  constexpr uint32_t kOneIn = 13;
  // For a lane. More than the second means that the thread was interrupted.
  constexpr std::chrono::nanoseconds kUnlocked{2}, kSlowest{200};
  if (++runtime.locked_updates % kOneIn != 0) return update();
  const auto began = std::chrono::steady_clock::now();
  update();
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - began;
  const int count = std::popcount(lanes);
  if (time < count * kSlowest)
    runtime.surroundings->time_lost_to_locks += kOneIn * (time - count * kUnlocked);
}

template <isa::Atomic kAtomic>
GCN_FOR_AVX2 uint64_t update_global(const HelperCall& call, Runtime& runtime) {
  const DwordAtomic given(runtime, kAtomic);
  if (given.exec == 0) return 0;
  const bool is_shared = runtime.may_be_shared(given.bytes);
  if (is_shared && are_all_same(given.offsets, given.exec)) return update(call, runtime);
  runtime.seat->wave->note_possible_spin();
  if (!is_shared) return update_unshared<kAtomic, true>(call, runtime);
  // A lane that changes nothing only reads, and that must still come after the wave's earlier stores.
  if (kAtomic != isa::Atomic::add) _mm_mfence();
  Lanes unused;
  Lanes& old = call.parts != 0 ? *runtime.parts[0] : unused;
  const auto update_lane = [&](unsigned lane) {
    const std::atomic_ref word(given.word(lane));
    const auto change = [&](uint32_t value) { return given.result<kAtomic>(value, lane); };
    old[lane] = kAtomic == isa::Atomic::add ? word.fetch_add(given.data[lane])
                                            : update_shared_word(word, change, true);
  };
  sample_time_of(runtime, given.exec, [&] { for_each_lane(given.exec, update_lane); });
  return 0;
}

template <isa::Atomic... kCommon>
HelperCall::Function update_for(const MemoryAccess& access) {
  HelperCall::Function function = update;
  const auto choose = [&](isa::Atomic atomic, HelperCall::Function in_lds, HelperCall::Function in_buffer) {
    if (access.bytes == 4 && access.shape.atomic == atomic)
      function = access.space == Space::lds ? in_lds : in_buffer;
  };
  (choose(kCommon, update_unshared<kCommon, false>, update_global<kCommon>), ...);
  return function;
}

}  // namespace

HelperCall update_call(const MemoryAccess& access) {
  using enum isa::Atomic;
  return {"update",
          update_for<swap, cmpswap, add, sub, inc, smin, smax, umin, umax, bit_and, bit_or, bit_xor>(access),
          static_cast<uint8_t>(access.shape.destination ? access.dwords() : 0), true, access};
}

}  // namespace gcn::emu::jit
