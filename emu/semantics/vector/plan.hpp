// What stands around a vector operation's loop: where its parameters come from, and where its results go.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "emu/semantics/scalar/operand.hpp"
#include "emu/semantics/step.hpp"
#include "emu/semantics/vector/dpp.hpp"
#include "emu/semantics/vector/lane_loop.hpp"

namespace gcn::emu {

/// The operands that an index can move, in the order of their enabling bits in M0.
enum class IndexSlot : uint8_t { src0, src1, src2, dst };

struct VectorSource {
  enum class Kind : uint8_t {
    vgpr,
    scalar,
    /// Each lane gets its bit of `scalar`.
    mask,
    lds_direct,
    /// An interpolation parameter: dword `index` of the primitive's block for `attribute`.
    parameter,
  };
  /// What is done to a dword before abs and neg.
  enum class Shape : uint8_t {
    whole,
    /// `low` is extracted: SDWA and op_sel.
    field,
    signed_field,
    /// `low` and `high` are words, which become the halves of a packed value.
    two_words,
    /// `low` is a word, which is an f16 to be made an f32.
    widened_half,
  };

  Kind kind = Kind::scalar;
  uint8_t dwords = 1;
  /// The first VGPR, which may be out of range.
  uint16_t index = 0;
  IndexSlot slot = IndexSlot::src0;
  uint8_t attribute = 0;
  ScalarSource scalar;

  Shape shape = Shape::whole;
  isa::Select low = isa::Select::dword;
  isa::Select high = isa::Select::dword;
  /// abs and neg, as bits of the last dword.
  uint32_t cleared = 0;
  uint32_t flipped = 0;

  bool is_modified() const { return shape != Shape::whole || (cleared | flipped) != 0; }
};

struct VectorDestination {
  /// The first VGPR, which may be out of range.
  uint16_t index = 0;
  /// 0 for a compare.
  uint8_t dwords = 0;
  /// Where the result's low bits go, and what becomes of the rest of the register.
  isa::Select field = isa::Select::dword;
  isa::Unused unused = isa::Unused::preserve;
};

/// The field of MODE that says how an operation rounds.
enum class RoundingField : uint8_t { none, f32, f64_f16 };

struct VectorPlan {
  StepSettings settings;

  LaneLoop loop = nullptr;
  /// The loop is the integer operation's clamped one.
  bool saturates = false;
  /// omod and clamp on a float result, or null.
  LaneLoop scale = nullptr;
  LaneLoop clamp = nullptr;
  RoundingField rounding = RoundingField::none;

  uint8_t parameter_count = 0;
  std::array<VectorSource, kMaxLaneParameters> parameters;
  /// Moves the first parameter across lanes.
  std::optional<DppRoute> dpp;
  /// v_movrel*: M0 is added to the register numbers.
  bool relative_source = false;
  bool relative_destination = false;

  VectorDestination destination;
  /// A compare's result, or a carry. It is 0 for the lanes that write nothing.
  bool has_flags = false;
  ScalarDestination flags;
  bool flags_to_exec = false;
};

/// A packed operation on dwords is two plain ones, for the low and the high dword. Both read before either
/// writes. Nothing for any other operation.
std::optional<std::array<isa::Instruction, 2>> halves_of(const isa::Instruction& packed,
                                                         const StepSettings& settings);

/// Whether it has a source that no assembler accepts. Its Step raises a fault.
bool is_meaningless(const isa::Instruction& instruction);

/// `loop` is null for the operations that do not work lane by lane; the operands are planned all the same.
VectorPlan plan_vector(const isa::Instruction& instruction, const StepSettings& settings);

}  // namespace gcn::emu
