// The version of a run that goes by the shapes of its addresses. It first computes their leads, and tests all
// that it has guessed. If any test fails, nothing has changed, and the general version runs instead.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "emu/jit/address_nodes.hpp"
#include "emu/jit/row_access.hpp"
#include "emu/jit/row_misses.hpp"

namespace gcn::emu::jit {

/// What compiled code points at.
struct RowStorage {
  std::deque<RowRead> reads;
  std::deque<RowValue> values;
  std::deque<RowStore> stores;
  std::deque<RowMisses> misses;
  /// All that inputs were guessed to have, with their numbers.
  std::map<RowSteps, uint16_t> steps;
  std::deque<PrefetchHistory> prefetches;
};

class RowVersion {
 public:
  /// Gives a dword of a scalar source, as a node.
  using ScalarDword = std::function<Chunk(const ScalarSource&, unsigned)>;

  struct Access {
    Transfer transfer;
    isa::Memory memory;
    uint64_t pc = 0;
    Chunk low = 0;
    std::optional<Chunk> high;
    /// For a load: the node of each destination register.
    std::vector<Chunk> values;
  };

  struct Output {
    x86::Assembler& assembler;
    ConstantPool& constants;
    const Routines& routines;
    RowStorage& storage;
    FusedBlock& block;
    size_t& recent_buffers;
    size_t& unrolling_left;
    size_t first_free_slot;
    asmjit::Label general_version;
  };

  RowShapes& shapes() { return shapes_; }
  bool empty() const { return accesses_.empty(); }

  /// False if the address has no shape. Stores come last, with their data in VGPRs.
  bool add(ChunkProgram& program, const Access& access, const ScalarDword& scalar_dword);

  void emit(const ChunkProgram& program, const ChunkResults& results, const Output& output) const;

 private:
  /// What accesses share that differ only in their offsets.
  struct Address {
    AddressNodes operands;
    LaneAddressing addressing;
    RowShape shape;
    bool stores = false;
    uint32_t alignment = 0;
    /// The bytes that they touch, from a lane's address.
    int32_t begin = INT32_MAX;
    int32_t end = INT32_MIN;

    uint32_t bytes_needed() const { return shape.span() + end - begin; }
  };

  class Emitter;

  RowShapes shapes_;
  std::vector<Address> addresses_;
  /// Each with the index of its address.
  std::vector<std::pair<Access, size_t>> accesses_;
};

}  // namespace gcn::emu::jit
