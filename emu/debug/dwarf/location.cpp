// DWARF expressions as LLVM writes them for AMDGPU, which bends the standard in three ways:
// - "litN, swap, xderef" reads nothing. It only says that the variable belongs to address space N.
// - "bregx R+0" is the register R itself, and not the memory that R points to.
// - The frame register counts bytes of the whole wave, and offsets from it count bytes of one lane.
#include "emu/debug/dwarf/location.hpp"

#include <dwarf.h>

#include <algorithm>
#include <span>

#include "emu/debug/error.hpp"
#include "emu/debug/expr/arithmetic.hpp"

namespace gcn::debug {
namespace {

using DwarfOperations = std::span<const DwarfOperation>;

[[noreturn]] void throw_optimised_out() { throw Unknowable("optimized out"); }

/// Takes the tag out of the operations, and gives its space.
Space remove_space_tag(std::vector<DwarfOperation>& operations) {
  for (auto at = operations.begin(); operations.end() - at >= 3; ++at) {
    if (at[1].code != DW_OP_swap || at[2].code != DW_OP_xderef) continue;
    const Space space = space_of_dwarf_number(at->code == DW_OP_constu ? at->first : at->code - DW_OP_lit0);
    operations.erase(at, at + 3);
    return space;
  }
  return Space::global;
}

std::optional<Operator> operator_of_dwarf_code(uint8_t code) {
  switch (code) {
    case DW_OP_plus: return Operator::add;
    case DW_OP_minus: return Operator::subtract;
    case DW_OP_mul: return Operator::multiply;
    case DW_OP_and: return Operator::bit_and;
    case DW_OP_or: return Operator::bit_or;
    case DW_OP_xor: return Operator::bit_xor;
    case DW_OP_shl: return Operator::shift_left;
    case DW_OP_shr: return Operator::shift_right;
    case DW_OP_eq: return Operator::equal;
    case DW_OP_ne: return Operator::not_equal;
    // Other operations depend on an operand's sign, which a 32-bit register has lost.
    default: return std::nullopt;
  }
}

uint64_t extend_bits(uint64_t number, uint64_t bits, bool is_signed) {
  if (bits == 0 || bits >= 64) return number;
  const uint64_t raised = number << (64 - bits);
  return is_signed ? static_cast<int64_t>(raised) >> (64 - bits) : raised >> (64 - bits);
}

class LocationMachine {
 public:
  LocationMachine(const FrameBasis& frame, Environment& environment)
      : frame_(frame), environment_(environment) {}

  Value piece(const Type& type, DwarfOperations written) {
    std::vector<DwarfOperation> operations(written.begin(), written.end());
    const Space space = remove_space_tag(operations);
    if (operations.empty() || space == Space::lds) throw_optimised_out();
    const DwarfOperation first = operations.front();
    const bool starts_from_register =
        (first.code == DW_OP_bregx || first.code == DW_OP_regx) && !is_frame_register(first);
    if (operations.back().code == DW_OP_stack_value) {
      operations.pop_back();
      if (type.size > sizeof(uint64_t)) throw_optimised_out();
      return Value::of_bits(type, run(operations));
    }
    if (!starts_from_register) {
      return Value::at(type, {first.code == DW_OP_addr ? Space::global : Space::scratch, run(operations)});
    }
    if (operations.size() > 1 || first.second != 0 || type.size > 4) throw_optimised_out();
    return Value::at(type, register_location(first.first));
  }

 private:
  bool is_frame_register(const DwarfOperation& operation) const {
    return frame_.frame_register &&
           register_of_dwarf_number(operation.first) == std::pair(Space::sgpr, *frame_.frame_register);
  }

  Location register_location(uint64_t number) const {
    const auto reg = register_of_dwarf_number(number);
    if (!reg) throw_optimised_out();
    if (!frame_.has_registers) throw Unknowable("in a register that the callee may have changed");
    return {reg->first, uint64_t{4} * reg->second};
  }

  uint64_t register_value(const DwarfOperation& operation) {
    if (is_frame_register(operation)) return frame_base();
    return load(Value::at(builtin_type("b32"), register_location(operation.first)), environment_).raw_bits();
  }

  uint64_t frame_base() const {
    if (!frame_.frame_base) throw Unknowable("the function's frame is not set up here");
    return *frame_.frame_base;
  }

  uint64_t pop() {
    if (stack_.empty()) throw_optimised_out();
    const uint64_t top = stack_.back();
    stack_.pop_back();
    return top;
  }

  uint64_t run(DwarfOperations operations) {
    for (const DwarfOperation& operation : operations) {
      const uint64_t result = result_of(operation);
      stack_.push_back(result);
    }
    return pop();
  }

  uint64_t result_of(const DwarfOperation& operation) {
    if (operation.code >= DW_OP_lit0 && operation.code <= DW_OP_lit31) return operation.code - DW_OP_lit0;
    if (operation.code >= DW_OP_const1u && operation.code <= DW_OP_consts) return operation.first;
    switch (operation.code) {
      case DW_OP_addr: return frame_.load_address + operation.first;
      case DW_OP_fbreg: return frame_base() + operation.first;
      case DW_OP_bregx: return register_value(operation) + operation.second;
      case DW_OP_plus_uconst: return pop() + operation.first;
      case DW_OP_not: return ~pop();
      case DW_OP_neg: return 0 - pop();
      case DW_OP_convert: return extend_bits(pop(), operation.first, operation.second != 0);
      default: return combine_top_two(operation.code);
    }
  }

  uint64_t combine_top_two(uint8_t code) {
    const std::optional<Operator> op = operator_of_dwarf_code(code);
    if (!op) throw_optimised_out();
    const Value right = Value::of_bits(builtin_type("ulong"), pop());
    return apply_binary(*op, Value::of_bits(*right.type, pop()), right).raw_bits();
  }

  const FrameBasis& frame_;
  Environment& environment_;
  std::vector<uint64_t> stack_;
};

Value join_pieces(const Type& type, DwarfOperations operations, const FrameBasis& frame,
                  Environment& environment) {
  if (type.size > kMaxValueBytes) throw_optimised_out();
  Value whole{.type = &type,
              .bytes = std::vector<std::byte>(type.size),
              .missing = std::vector<bool>(type.size, true)};
  ptrdiff_t offset = 0;
  for (auto begin = operations.begin(), end = begin; end != operations.end(); ++end) {
    if (end->code != DW_OP_piece) continue;
    const uint64_t size = std::min(end->first, type.size - offset);
    const Type& piece_type = environment.types().array_of(builtin_type("b8"), size);
    try {
      const Value piece =
          load(LocationMachine(frame, environment).piece(piece_type, {begin, end}), environment);
      std::ranges::copy(piece.bytes, whole.bytes.begin() + offset);
      std::fill_n(whole.missing.begin() + offset, size, false);
    } catch (const Unknowable&) {
      // This piece of the variable cannot be read, and stays marked as missing.
    }
    offset += static_cast<ptrdiff_t>(size);
    begin = end + 1;
  }
  if (std::find(whole.missing.begin(), whole.missing.end(), false) == whole.missing.end())
    throw_optimised_out();
  return whole;
}

}  // namespace

bool is_in_lds(const Variable& variable) {
  if (variable.locations.empty()) return false;
  std::vector<DwarfOperation> operations = variable.locations.front().operations;
  return remove_space_tag(operations) == Space::lds;
}

Value locate(const Variable& variable, const FrameBasis& frame, Environment& environment) {
  for (const auto& [code, operations] : variable.locations) {
    if (!code.contains(frame.pc) || operations.empty()) continue;
    if (operations.back().code == DW_OP_piece)
      return join_pieces(*variable.type, operations, frame, environment);
    return LocationMachine(frame, environment).piece(*variable.type, operations);
  }
  throw_optimised_out();
}

}  // namespace gcn::debug
