// What the `detail` of a node can point at. Compiled code and its helpers use these as they run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "emu/jit/ir/context.hpp"
#include "emu/jit/ir/node.hpp"
#include "emu/semantics/memory/access.hpp"
#include "emu/semantics/memory/apertures.hpp"
#include "emu/semantics/memory/descriptors.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu::jit {

struct Runtime;

/// One load, store or atomic of the guest, at one address in each lane.
struct MemoryAccess {
  Space space = Space::global;
  uint8_t bytes = 0;
  /// The bits that must be clear in an address.
  uint8_t misalignment = 0;
  /// Made once for the wave, into SGPRs.
  bool is_scalar = false;
  /// How many stores to buffers the guest has made before it, in the region. A region makes its loads first,
  /// and so a load must be apart from those.
  uint8_t stores_before = 0;
  /// It stands for several that lie side by side: see Merge.
  bool is_widened = false;
  /// A flat access that compiled code may take to LDS too, through these.
  bool has_apertures = false;
  Apertures apertures;
  /// Private memory that a descriptor like this leads to. Otherwise FLAT_SCRATCH does.
  bool has_descriptor = false;
  ScratchDescriptorBits descriptor;
  AccessShape shape;
  Mode mode;

  bool stores() const { return shape.writes(); }
  bool is_plain() const { return !shape.coherent && shape.kind != AccessKind::atomic; }
  unsigned dwords() const { return (bytes + 3) / 4; }
  /// The bytes that it moves to or from one register.
  uint8_t element_bytes() const { return bytes < 4 ? bytes : 4; }
};

/// Bytes of the host, at a scalar address plus this.
struct MemoryPlace {
  /// Null for a scalar, and for a gather whose indices have none.
  const Pattern* pattern = nullptr;
  int32_t displacement = 0;
  uint8_t bytes = 0;
  Space space = Space::global;
  /// These three are for a gather. Of 16 bytes, it gives one qword.
  uint8_t index_shift = 0;
  bool may_be_consecutive = false;
  bool is_upper_qword = false;
  /// For a write: no read with a pattern from another address has any of its bytes.
  bool is_apart = false;
};

/// How the lanes of each octet lie in memory, for the ways that compiled code moves by itself.
struct OctetShape {
  enum class Kind : uint8_t {
    other,
    same,
    consecutive,
    /// Dwords in any order within 32 bytes.
    window,
    /// Bytes or words in any order, and those of each quad within 16 bytes.
    quads,
  };

  Kind kind = Kind::other;
  /// From the first lane of an octet, or of a quad, to its lowest.
  int32_t lowest = 0;
  /// A load reads so many bytes past the highest lane's.
  uint32_t slack = 0;
  /// No two lanes meet, and none leaves a gap.
  bool is_dense = false;

  static OctetShape of(const Pattern& pattern, unsigned bytes);
};

/// The buffer that an access went to last time, and will most likely go to again.
struct RecentBuffer {
  /// The access fits at each guest address from `first` on, for `count` of them. None does at first.
  uint64_t first = 0;
  uint64_t count = 0;
  std::byte* bytes = nullptr;

  uint32_t extent = 0;
  bool stores = false;
  /// Then it must not be memory that the host program can watch.
  bool reorders_stores = false;
  Guess guess = Guess::all_in_range;
};

/// An access that goes through a large buffer. Each wave of the next workgroup, or this one in its next
/// iteration, will most likely be as far ahead as this one is from the last.
struct Stream {
  /// By the wave's index in its workgroup.
  std::array<uint64_t, kMostWavesInGroup> last_address{};
  /// The logarithm of how many such steps to look ahead.
  uint8_t lead = 0;
  /// Offsets of the host's cache lines that the access touches.
  std::vector<int32_t> lines;
};

/// A C++ function that does for a whole wave what would take too much code in each region.
struct HelperCall {
  /// It finds the node's operands in `Runtime::arguments`, lanes as pointers, and gives the node's value.
  using Function = uint64_t (*)(const HelperCall& call, Runtime& runtime);

  const char* name = "";
  Function function = nullptr;
  /// How many VGPRs' worth it writes from `Runtime::parts` on.
  uint8_t parts = 0;
  bool writes_memory = false;
  MemoryAccess access;
  /// For finding the lanes in memory: how an index becomes bytes, and how many each lane reaches.
  uint8_t index_shift = 0;
  bool index_is_signed = false;
  uint32_t extent = 0;
};

/// Keeps them in place for as long as compiled code may run.
struct Details {
  Patterns patterns;
  std::deque<MemoryAccess> accesses;
  std::deque<MemoryPlace> places;
  std::deque<RecentBuffer> buffers;
  std::deque<Stream> streams;
  std::deque<HelperCall> calls;
  std::deque<Sweep> sweeps;
  /// Where a scalar store goes that no lane makes.
  std::array<std::byte, 16> nowhere{};
};

/// Gives the `detail` of a node for it.
template <class Detail>
uint64_t keep(std::deque<Detail>& all, const Detail& detail) {
  return detail_of(&all.emplace_back(detail));
}

}  // namespace gcn::emu::jit
