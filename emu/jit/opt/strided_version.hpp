// The version of a fused loop that relies on the strides of its addresses. It first computes their bases and
// tests all its guards. If one fails, nothing has changed, and the general version runs instead.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "emu/jit/helpers/guard_failures.hpp"
#include "emu/jit/ir/address_nodes.hpp"
#include "emu/jit/opt/strided_access.hpp"
#include "emu/jit/x86/constant_pool.hpp"

namespace gcn::emu::jit {

/// What compiled code points at.
struct StridedStorage {
  std::deque<OctetRead> reads;
  std::deque<StridedValue> values;
  std::deque<OctetStore> stores;
  std::deque<GuardFailures> failures;
  /// A number for each Strides that some VGPR was guessed to have. See KnownStrides.
  std::map<Strides, uint16_t> strides;
  std::deque<PrefetchHistory> prefetches;
};

class StridedVersion {
 public:
  /// Gives a dword of a scalar source, as a node.
  using ScalarDword = std::function<Value(const ScalarSource&, unsigned)>;

  struct Access {
    AccessPlan plan;
    isa::Memory memory;
    uint64_t pc = 0;
    Value low = 0;
    std::optional<Value> high;
    /// For a load: the node of each destination register.
    std::vector<Value> values;
  };

  struct Output {
    x86::Assembler& assembler;
    ConstantPool& constants;
    const Routines& routines;
    StridedStorage& storage;
    FusedBlock& block;
    size_t& recent_buffers;
    size_t& unrolling_left;
    size_t first_free_slot;
    asmjit::Label general_version;
  };

  StrideAnalysis& analysis() { return analysis_; }
  bool empty() const { return accesses_.empty(); }

  /// False if the address has no pattern. Stores come last, with their data in VGPRs.
  bool add(LaneProgram& program, const Access& access, const ScalarDword& scalar_dword);

  void emit(const LaneProgram& program, const ProgramResults& results, const Output& output) const;

 private:
  /// One address, shared by all accesses that differ only in their offsets.
  struct Address {
    AddressNodes operands;
    LaneAddressing addressing;
    StridePattern pattern;
    bool stores = false;
    uint32_t alignment = 0;
    /// The bytes that they touch, from a lane's address.
    int32_t begin = INT32_MAX;
    int32_t end = INT32_MIN;

    uint32_t bytes_needed() const { return pattern.span() + end - begin; }
  };

  class Emitter;

  StrideAnalysis analysis_;
  std::vector<Address> addresses_;
  /// Each with the index of its address.
  std::vector<std::pair<Access, size_t>> accesses_;
};

}  // namespace gcn::emu::jit
