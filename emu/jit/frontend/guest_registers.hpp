// The value that each guest register has at one point of a region. A register is read from the wave at most
// once, and written back at most once.
#pragma once

#include <array>
#include <optional>

#include "emu/jit/ir/builder.hpp"
#include "emu/semantics/scalar/operand.hpp"

namespace gcn::emu::jit {

class GuestRegisters {
 public:
  explicit GuestRegisters(Builder& ir) : ir_(ir) {}

  /// A dword, or for kScc a bool.
  Value scalar(unsigned index);
  Value pair(unsigned first);
  Value exec() {
    if (!exec_) exec_ = pair(isa::kExec);
    return *exec_;
  }
  Value read(const ScalarSource& source);
  /// Of a qword, an even register gets the low half, and an odd one the high half.
  void set_scalar(unsigned index, Value value) {
    scalars_[index] = value;
    written_[index / 64] |= lane_bit(index % 64);
    if (index / 2 == isa::kExec / 2) exec_.reset();
  }
  void write(ScalarDestination destination, Value value);

  /// Call it before the first of the others on vectors. No EXEC after it may have a lane that this one lacks.
  void begin_vector_work() { ir_.region().outer_mask = outer_mask_ = exec(); }
  std::optional<Value> outer_mask() const { return outer_mask_; }

  /// Right in the lanes that are active now.
  Value vgpr(unsigned index);
  void set_vgpr(unsigned index, Value value, bool inactive_lanes_are_live);
  /// These two are for all lanes, whatever EXEC holds.
  Value whole_vgpr(unsigned index);
  void set_whole_vgpr(unsigned index, Value value);

  /// Gives the strided VGPRs that leave as they came, which takes no node. `write_back` then writes the
  /// others.
  std::vector<StridedVgpr> hand_on_strided(const VgprSet& live, const VgprSet& may_stay_strided);
  /// Adds the nodes that write what has changed and is live. Gives the scalars that are known to be all ones.
  ScalarSet write_back(const LiveRegisters& live);

 private:
  struct Vgpr {
    Value whole;
    /// The same in the lanes of `written_under`, and mostly simpler.
    Value newest;
    Value written_under;
  };

  Value scalar_at_start(unsigned index);
  bool is_written(unsigned index) const { return (written_[index / 64] & lane_bit(index % 64)) != 0; }
  /// Whether it holds half of a qword. Masks are mostly used whole, and so are split only when need be.
  bool is_half(unsigned index) const {
    return is_written(index) && ir_.type_of(scalars_[index]) == Type::qword;
  }
  bool has_changed(unsigned index);
  std::optional<Value> strided_at_start(unsigned index);

  Builder& ir_;
  std::array<Value, kScc + 1> scalars_{};
  /// A bit for each of these that counts.
  std::array<uint64_t, kScc / 64 + 1> written_{};
  Map<unsigned, Vgpr> vgprs_;
  std::optional<Value> exec_;
  std::optional<Value> outer_mask_;
};

}  // namespace gcn::emu::jit
