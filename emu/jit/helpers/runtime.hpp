// What compiled code and its helpers share while the guest runs.
#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <memory>

#include "emu/jit/ir/details.hpp"
#include "emu/jit/ir/node.hpp"
#include "emu/jit/jit.hpp"

namespace gcn::emu::jit {

/// A way into guest code: an address, and what is known of the waves that take it.
struct Link {
  /// The code that its waves try first, or else the way out of compiled code. It is jumped to with this link
  /// at hand.
  const void* code = nullptr;
  uint64_t pc = 0;
  EntryPoint* point = nullptr;
  /// The next one to the same point, with another context.
  Link* next_at_point = nullptr;
  /// How often its region has run. Only one with costly guards counts.
  uint64_t runs = 0;
  /// For the link that a version leaves by when a guard fails: the last one that did, and that version's
  /// link.
  GuessId failed;
  Link* failed_version = nullptr;
  /// For the link that a loop leaves by once it is hot enough to unroll: the loop's link. Its code counts
  /// down.
  Link* loop = nullptr;
  int64_t iterations_left = 0;
  /// How often waves have left compiled code here.
  uint32_t hits = 0;
  /// Those of its region's Exit.
  uint32_t instructions = 0;
  uint64_t path = 0;
  bool is_compiled = false;
  /// It is never to be compiled.
  bool is_refused = false;
  Context context;
  Distrust distrust;
};

/// By whether all lanes are active. Where that is known beforehand, both are the same.
using Way = std::array<Link*, 2>;

/// A wave, and where it goes on.
struct Seat {
  Wave* wave = nullptr;
  Lanes* vgprs = nullptr;
  Link* resume = nullptr;
};

class Links;

/// An instruction that compiled code leaves to its Step.
struct StepCall {
  std::unique_ptr<Step> step;
  /// Where a wave is that faults in it.
  Link* before = nullptr;
  uint64_t next_pc = 0;
  /// Where the last wave went on, and under which MODE.
  Way after{};
  /// That is not where the region expected, so the way knows nothing of strided VGPRs.
  bool has_strayed = false;
};

/// The private memory that was reached last. Nothing has moved it since.
struct RecentFrame {
  // The operands of the frame lie apart. One load for two of them would wait for both of their stores.
  uint64_t base = 0;
  const Seat* seat = nullptr;
  uint64_t format = 0;
  std::byte* start = nullptr;
  uint64_t offset = 0;
  bool has_descriptor = false;
  uint64_t end = 0;
};

struct Runtime {
  std::array<uint64_t, Node::kMostOperands> arguments{};
  std::array<Lanes*, 4> parts{};

  /// That of the current wave. Behind the last is one whose wave never runs.
  Seat* seat = nullptr;
  std::array<Seat, kMostWavesInGroup + 1> seats{};
  /// Null where the turn must not be passed on.
  Workgroup* group = nullptr;
  /// Compiled code is left at once when the end of a wave makes this 0. It is negative where nobody counts.
  int64_t waves_alive = -1;
  Surroundings* surroundings = nullptr;
  /// Copied from the surroundings.
  std::byte* lds_start = nullptr;
  uint64_t lds_size = 0;
  /// The host's, in its own terms.
  uint32_t float_mode = 0;
  RecentFrame recent_frame;
  /// A guard has failed only because private memory has moved, and says nothing about its guess.
  bool has_moved_memory = false;

  /// No other thread runs waves. The second is the last host address at which only the device was found to
  /// make atomics.
  bool is_only_thread = false;
  const std::byte* unshared = nullptr;
  uint32_t locked_updates = 0;

  Links* links = nullptr;
  /// Leaves compiled code when the current wave cannot go on.
  Link* stop = nullptr;
  /// What a Step has thrown. It cannot pass through compiled code.
  std::exception_ptr exception;
  uint64_t steps_called = 0;

  template <class T>
  T* pointer(size_t argument) const {
    return reinterpret_cast<T*>(arguments[argument]);
  }
  const Lanes& lanes(size_t argument) const { return *pointer<const Lanes>(argument); }
  /// Whether another host thread may make atomics in the buffer at that address of the host.
  bool may_be_shared(const std::byte* address);
  /// Before anything but compiled code computes with floats. The back end defines it.
  void restore_float_mode();
};

/// The current wave's turn is over, and its seat says where it goes on. Seats the next wave and gives its
/// link, or else `runtime.stop`.
Link* pass_turn(Runtime& runtime);
/// Gives the link to go on at, perhaps that of another wave.
Link* run_step(Runtime& runtime, StepCall& call);
/// For an address that lies `distance` past `buffer.first`, and so outside it. Null if it is in no buffer.
std::byte* find_buffer(Runtime& runtime, RecentBuffer& buffer, uint64_t distance);

/// Stores all lanes of the VGPRs that the context says are strided. The context holds as before.
void store_strided_vgprs(const Context& context, Wave& wave);

}  // namespace gcn::emu::jit
