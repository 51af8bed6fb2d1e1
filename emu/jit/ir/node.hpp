// The nodes of the IR. None says anything of the host.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace gcn::emu::jit {

/// The result of a node, named by the node's index in its region.
using Value = uint16_t;

enum class Type : uint8_t { none, boolean, dword, qword };

/// What a node takes the bits of its operands for, where that matters.
enum class Number : uint8_t { unsigned_integer, signed_integer, floating };

/// What a float operation does with denormals: `any` where it makes no difference.
enum class Denormals : uint8_t { any, keep, flush };

enum class Op : uint8_t {
  // The wave as it enters the region. `detail` is the register.
  read_sgpr,
  read_vgpr,
  read_base,
  lds_start,
  lds_size,
  wave_index,
  turn_left,
  constant,  // `detail` has the bits.
  table,     // `detail` points at a Pattern. As a qword, each lane has its sign extended.

  // The primitives of semantics/lane/primitives.hpp. A scalar operand stands for the same in each lane.
  add,
  subtract,
  multiply,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  min,
  max,
  less,
  equal,
  select,
  multiply_wide,
  population_count,
  leading_zeros,
  extend,
  low,
  high,
  join,
  // These are for floats only. A conversion is to the Number in `detail`.
  convert,
  divide,
  fma,
  sqrt,
  floor,
  ceil,
  trunc,
  round_even,
  less_equal,
  unordered,

  // Between scalars and lanes.
  spread,   // (scalar): the same in each lane.
  expand,   // (mask): each lane's bit.
  collect,  // (bools): their mask.
  permute,  // (lanes): `detail` points at a Pattern with the lane that each one reads.
  extract,  // (lanes, lane number)

  // Only until the pass that resolves them. In the accesses, `detail` points at a MemoryAccess.
  shortcut,  // (bools: the lanes that need `general`; quick; general)
  input,     // (read_vgpr, mask of the lanes that matter)
  shuffle,   // (lanes, the byte offset of the lane that each one reads)
  frame,     // (dwords 0 and 1 of the descriptor, or FLAT_SCRATCH; dwords 2 and 3; scalar offset)
  load,      // (address, EXEC, the end of its range or its frame)
  store,     // The same, and the data. An atomic is a store that has parts.

  // What the accesses become.
  locate,        // (guest address): the host's. `detail` points at a RecentBuffer. It is a guard too.
  room,          // (a locate): how much lower its address could be, or with `detail` 1 how much higher.
  gather,        // (host address, an index for each lane): `detail` points at a MemoryPlace.
  read_memory,   // (host address): the same.
  write_memory,  // (host address, data, EXEC, and of 16 bytes the upper qword): the same.
  write_scalar,  // (host address, data): the same.
  prefetch,      // (host address, the wave's index if it is to look ahead): `detail` points at a Stream.
  call,          // (arguments...): `detail` points at a HelperCall.
  part,          // (a load, an atomic or a call): its dword number `detail`.

  guard,  // (condition, and a value to pass on once it holds): `detail` is the Guess.

  // What the region leaves in the wave. `detail` is the register.
  write_sgpr,
  write_vgpr,
  write_base,
  exit,  // (EXEC, the condition of a branch): see Exit.
};

struct Node {
  static constexpr size_t kMostOperands = 8;

  Op op = Op::constant;
  Type type = Type::none;
  Number number = Number::unsigned_integer;
  /// It has a value for each lane. Any other node is a scalar.
  bool varies = false;
  Denormals inputs = Denormals::any;
  Denormals output = Denormals::any;
  uint8_t operand_count = 0;
  /// The guest instruction that first needed it, counted from the start of the region.
  uint8_t instruction = 0;
  std::array<Value, kMostOperands> operands{};
  uint64_t detail = 0;

  std::span<const Value> used() const { return {operands.data(), operand_count}; }
  bool is_signed() const { return number == Number::signed_integer; }
  bool is_float() const { return number == Number::floating || op == Op::convert; }
  /// An `add` or a `less`, for one, serves floats too.
  bool is_on_integers(Op wanted) const { return op == wanted && !is_float(); }
  bool is_guard() const { return op == Op::guard || op == Op::locate; }
  bool reads_memory() const { return op == Op::read_memory || op == Op::gather; }
  bool is_primitive() const { return op >= Op::add && op <= Op::unordered; }
  /// Whether the builder can fold it, and a scalar unit of the host compute it.
  bool is_integer_primitive() const { return is_primitive() && !is_float(); }

  template <class Detail>
  const Detail& pointee() const {
    return *reinterpret_cast<const Detail*>(detail);
  }
};

/// Whether they give the same value.
inline bool are_same(const Node& a, const Node& b) {
  using Words = std::array<uint64_t, 2>;
  const auto x = std::bit_cast<Words>(a.operands), y = std::bit_cast<Words>(b.operands);
  return a.op == b.op && a.detail == b.detail && x[0] == y[0] && x[1] == y[1] && a.type == b.type &&
         a.number == b.number && a.inputs == b.inputs && a.output == b.output;
}

inline uint64_t detail_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

constexpr unsigned width_of(Type type) { return type == Type::qword ? 64 : type == Type::dword ? 32 : 1; }
constexpr uint64_t all_bits_of(Type type) { return UINT64_MAX >> (64 - width_of(type)); }

}  // namespace gcn::emu::jit
