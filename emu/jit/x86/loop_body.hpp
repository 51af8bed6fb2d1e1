// The nodes of one stage's loop, lowered to a VectorProgram and what is done with its results.
#pragma once

#include <optional>

#include "emu/jit/opt/schedule.hpp"
#include "emu/jit/x86/vector_program.hpp"

namespace gcn::emu::jit {

/// Where the lanes of each value are between loops.
class LanesHomes {
 public:
  struct Home {
    LanesHome first;
    /// For a qword: its upper dwords if it `is_split`, and else the second of its VectorPair.
    std::optional<LanesHome> second;
    bool is_split = false;
  };

  explicit LanesHomes(const Region& region);

  const Home& of(Value value) const { return homes_[value].value(); }
  bool has(Value value) const { return homes_[value].has_value(); }
  void set(Value value, const Home& home) { homes_[value] = home; }
  LanesHome take_slot(uint16_t until_stage);
  void end_stage(uint16_t stage);

 private:
  List<std::optional<Home>> homes_;
  /// By slot: the stage up to which it is taken.
  List<std::optional<uint16_t>> slots_;
};

/// A pointer and a pattern. A host register leads to their chunks.
struct LoopPointer {
  Value pointer;
  /// Null for a gather with indices.
  const Pattern* pattern;
  /// In bytes, if each octet lies this much times its first lane past the pointer. That needs no table.
  std::optional<unsigned> scale;
  /// Otherwise.
  LanesHome table{};
};

/// Where each octet of a chunk is read or written.
struct ChunkPlace {
  size_t pointer;
  int32_t displacement;
  uint8_t bytes;
  bool is_broadcast = false;
  /// The octets of a chunk follow each other.
  bool is_whole = false;
  /// Where set, each 16 bytes of the register have their own address: that of this lane of their quad.
  std::optional<uint8_t> lane_in_quad{};

  bool operator==(const ChunkPlace&) const = default;
};

/// One register of a load that goes lane by lane. Without indices, the pointer's pattern says where they are.
struct Gather {
  ChunkPlace place;
  uint8_t index_shift = 0;
  bool may_be_consecutive = false;

  bool operator==(const Gather&) const = default;
};

/// For each chunk, another one of the same lanes.
struct OtherChunk {
  LanesHome home;
  const Pattern* offsets;
  LanesHome table;
};

struct BodyAction {
  enum class Verb : uint8_t {
    compute,
    store,    // To the LanesHome `target`.
    collect,  // Into the mask number `target`.
    write,    // To the ChunkPlace `target`, in the lanes of a second input if there is one.
    // These two are for a uniform value, before the loop.
    keep,  // In the cell `target`.
    pin,   // In the register `target`.
  };

  Verb verb;
  uint8_t input_count;
  std::array<Vector, 2> inputs;
  uint64_t target = 0;
};

struct LoopBody {
  VectorProgram program;
  List<BodyAction> results{};
  List<LoopPointer> pointers{};
  List<ChunkPlace> places{};
  List<Gather> gathers{};
  List<OtherChunk> other_chunks{};
  /// The `collect` nodes, and whether the loop collects the opposite of each.
  List<std::pair<Value, bool>> masks{};
};

/// Where all lanes of a dword are: a table needs no place among the `homes`.
LanesHome home_of_lanes(const Region& region, Value value, const LanesHomes& homes, Tables& tables);

LoopBody lower_stage(const Region& region, const Schedule& schedule, uint16_t stage, HostVectors host,
                     LanesHomes& homes, Tables& tables);

}  // namespace gcn::emu::jit
