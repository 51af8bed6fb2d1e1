// A row of the instruction table (isa/spec): what an operation is, whatever its encoding.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "isa/codec/matrix.hpp"
#include "isa/codec/target.hpp"
#include "isa/gen/op.hpp"  // Op: each row by its newest mnemonic, as in Op::v_add_co_u32. And kOpCount.

namespace gcn::isa {

// clang-format off
enum class Encoding : uint8_t {
  none,
  sop1, sop2, sopk, sopc, sopp,
  smem,  // Called SMRD on gfx6 and gfx7.
  vop1, vop2, vopc, vintrp, vop3, vop3p, sdwa, dpp,
  ds, mubuf, mtbuf, mimg, flat, global, scratch, exp,
};

enum class Unit : uint8_t { scalar_alu, control, scalar_memory, vector_alu, lds, vector_memory, exports };

enum class Type : uint8_t {
  none,
  i16, u16, f16, bf16,
  pk_i16, pk_f16, pk_bf16,  // Two 16-bit values in a dword.
  b32, i32, u32, f32,
  b64, i64, u64, f64,
  mask,  // One bit per lane, in a scalar register pair.
  pk_b32, pk_f32,  // Two dwords. A constant gives only the first.
  b96, b128, b192, b256, b512, b1024,
};

// The role of an operand; see Instruction.
enum class Slot : uint8_t {
  dst, sdst, src0, src1, src2, address, data0, data1, data2, data3, base, soffset, sampler,
  scale_a, scale_b,
};
// clang-format on
inline constexpr size_t kSlotCount = 15;

constexpr unsigned dwords_of(Type type) {
  switch (type) {
    case Type::none: return 0;
    case Type::b96: return 3;
    case Type::b128: return 4;
    case Type::b192: return 6;
    case Type::b256: return 8;
    case Type::b512: return 16;
    case Type::b1024: return 32;
    default: return type >= Type::b64 ? 2 : 1;
  }
}
constexpr bool is_float(Type type) {
  return type == Type::f16 || type == Type::bf16 || type == Type::pk_f16 || type == Type::pk_bf16 ||
         type == Type::f32 || type == Type::pk_f32 || type == Type::f64;
}
constexpr bool is_16_bit(Type type) { return type >= Type::i16 && type <= Type::bf16; }
constexpr bool is_64_bit(Type type) { return type >= Type::b64 && type <= Type::mask; }
constexpr bool is_packed(Type type) { return type >= Type::pk_i16 && type <= Type::pk_bf16; }

// State that an operation uses without naming it. A carry in VCC is not here: it is an operand.
struct Implicit {
  bool exec : 1 = false;
  bool vcc : 1 = false;
  bool scc : 1 = false;
  bool m0 : 1 = false;   // For DS, which needs M0 only on some chips, ask register_use().
  bool dst : 1 = false;  // As a read: the old value of the destination, as in v_mac_f32 or s_addk_i32.
};

// The s_waitcnt counters that an operation raises.
struct Counters {
  bool vm : 1 = false;
  bool lgkm : 1 = false;
  bool exp : 1 = false;
};

// clang-format off
// The first sixteen are in hardware order: bit 0 accepts less, 1 equal, 2 greater and 3 unordered.
// Integer `ne` is lg, and integer `t` is tru.
enum class Condition : uint8_t {
  f, lt, eq, le, gt, lg, ge, o, u, nge, nlg, ngt, nle, neq, nlt, tru,
  float_class,
  none,
};
// clang-format on

// For v_cmp*, s_cmp_* and s_cmpk_*.
struct Compare {
  Condition condition = Condition::none;
  Type type = Type::none;
  bool writes_exec = false;
  bool signalling = false;  // v_cmps*: any NaN raises the invalid exception.
};

enum class Action : uint8_t {
  none,
  load,
  store,
  atomic,
  sample,   // image_sample*
  gather,   // image_gather4*
  cache,    // Invalidates, writes back or probes a cache, and moves no data.
  special,  // Anything else, such as ds_swizzle_b32, s_memtime or image_get_resinfo: look at the Op.
};

// clang-format off
// cmpswap: DS has the value to compare in data0 and the new one in data1. All others have both in
// data0, the new value first.
enum class Atomic : uint8_t {
  none,
  swap, cmpswap, add, sub, rsub, inc, dec, smin, smax, umin, umax, bit_and, bit_or, bit_xor,
  mskor, wrap, condxchg, fadd, fmin, fmax, fcmpswap, pk_add_f16, pk_add_bf16,
};
// clang-format on

// The 16-bit part of a VGPR that a d16 instruction moves. d16 formats of several components are `low`.
enum class Half : uint8_t { none, low, high };

struct Memory {
  Action action = Action::none;
  Atomic atomic = Atomic::none;
  uint8_t bytes = 0;       // At each address: 16 for dwordx4, 8 for ds_read2_b64. 0 for formats and images.
  uint8_t components = 0;  // 1 to 4 for *_format_*, else 0.
  Half half = Half::none;
  uint8_t transposed_bits = 0;   // Of one element of ds_read_*_tr_*, else 0.
  bool is_signed : 1 = false;    // A narrow load extends the sign; image_load*_pck_sgn.
  bool returns : 1 = false;      // A DS atomic gives the old value. Other atomics do when glc is set.
  bool two_address : 1 = false;  // DS: offset0 and offset1 count elements.
  bool stride64 : 1 = false;     // DS: they count 64 elements.
  bool src2 : 1 = false;         // DS: the data is in LDS too. ds_write_src2_* is an atomic swap.
  bool addtid : 1 = false;       // DS: the address comes from M0 and the lane number.
  bool descriptor : 1 = false;   // SMEM: the base is a buffer descriptor.
  bool scratch : 1 = false;      // SMEM: s_scratch_*.
};

// The suffixes of an image mnemonic.
struct Image {
  bool mip : 1 = false;
  bool packed : 1 = false;       // pck
  bool offset : 1 = false;       // o
  bool bias : 1 = false;         // b
  bool compare : 1 = false;      // c
  bool derivatives : 1 = false;  // d, cd
  bool lod : 1 = false;          // l
  bool lod_zero : 1 = false;     // lz
  bool lod_clamp : 1 = false;    // cl
};

// What the 16-bit immediate of a SOPK or SOPP instruction means, or another small field.
enum class Immediate : uint8_t {
  none,
  number,
  optional_number,  // s_endpgm
  signed_source,    // SOPK: also the last source, as a literal.
  unsigned_source,
  branch,
  hwreg,
  sendmsg,
  waitcnt,
  gpr_idx,
  probe,  // s_atc_probe
};

// How one generation encodes and spells an operation.
struct Form {
  Encoding encoding = Encoding::none;  // The shortest one; none if the generation lacks the operation.
  uint16_t opcode = 0;
  std::string_view mnemonic;
};

// Irregularities of syntax and encoding; isa/spec/README.md explains each.
struct Traits {
  bool e32_only : 1 = false;
  bool no_extensions : 1 = false;
  bool reversed : 1 = false;
  bool scalar_dst : 1 = false;
  bool vgpr_src0 : 1 = false;
  bool register_src0 : 1 = false;
  bool scalar_sources : 1 = false;
  bool no_literal : 1 = false;
  bool literal_src0 : 1 = false;
  bool literal_src1 : 1 = false;
  bool literal_src2 : 1 = false;
  bool clamp : 1 = false;
  bool omod : 1 = false;
  bool no_omod : 1 = false;
  bool source_modifiers : 1 = false;
  bool op_sel : 1 = false;
  bool mix : 1 = false;
  bool interpolates : 1 = false;
  bool high : 1 = false;
  bool distinct_dst : 1 = false;
  bool gds_only : 1 = false;
  bool no_gds : 1 = false;
  bool no_clamp : 1 = false;
  bool no_source_modifiers : 1 = false;
  bool truth_table : 1 = false;
  bool byte_dst : 1 = false;
  bool whole_dst : 1 = false;
  bool agpr_dst : 1 = false;
  bool agpr_src0 : 1 = false;
  bool swaps : 1 = false;
  bool dot : 1 = false;
  bool to_lds : 1 = false;
};

struct Operation {
  std::string_view name;  // As in Op.
  Op op;
  Encoding family;  // The section of the table. The encoding on a given chip is in `forms`.
  Unit unit;
  // By Slot. Modifiers widen or drop some memory operands: Operand::dwords has the last word.
  std::array<Type, kSlotCount> types;
  Implicit reads;
  Implicit writes;
  Counters counters;
  Compare compare;
  Memory memory;
  Image image;
  Matrix matrix;
  Immediate immediate;
  Traits traits;
  Feature feature;  // What a chip needs, besides a generation with a form.
  std::array<Form, kGenerationCount> forms;
  // A second mnemonic, for the long form alone, and a bit for each generation that has it.
  std::string_view alias;
  uint8_t alias_generations;

  constexpr Type type(Slot slot) const { return types[static_cast<size_t>(slot)]; }
  constexpr bool has(Slot slot) const { return type(slot) != Type::none; }
  constexpr const Form& form(const Target& target) const {
    return forms[static_cast<size_t>(target.generation)];
  }
  constexpr bool exists_on(const Target& target) const {
    return form(target).encoding != Encoding::none && target.has(feature);
  }
};

extern const std::array<Operation, kOpCount> kOperations;

// In the order of Op.
inline std::span<const Operation> all_operations() { return kOperations; }
inline const Operation& operation(Op op) { return kOperations[static_cast<size_t>(op)]; }

}  // namespace gcn::isa
