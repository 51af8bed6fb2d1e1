#include "asm/listing/code_scan.hpp"

#include <algorithm>

#include "isa/codec/codec.hpp"
#include "isa/codec/register_use.hpp"
#include "isa/codec/variant.hpp"

namespace gcn::listing {
namespace {

using isa::Instruction;
using isa::Op;

// The top four bits of SOPK, SOP1, SOPC and SOPP, which hold all branches and s_getpc_b64.
constexpr uint32_t kShortScalarPrefix = 0b1011;
// How many instructions a register's value is followed for.
constexpr unsigned kLookAhead = 32;

bool includes(const isa::RegisterList& list, unsigned sgpr) {
  const isa::RegisterRange wanted{isa::RegisterFile::scalar, static_cast<uint16_t>(sgpr)};
  return std::any_of(list.begin(), list.end(), [&](const auto& range) { return range.overlaps(wanted); });
}

bool leaves(const Instruction& instruction) {
  return instruction.op == Op::s_branch || instruction.op == Op::s_setpc_b64 ||
         instruction.op == Op::s_endpgm;
}

// Whether the sources are this register and a literal.
bool offsets_register(const Instruction& instruction, unsigned sgpr, bool in_either_order) {
  const auto is_in_order = [&](const isa::Operand& first, const isa::Operand& second) {
    return first.is_scalar() && first.index == sgpr && second.kind == isa::OperandKind::literal;
  };
  return is_in_order(instruction.src[0], instruction.src[1]) ||
         (in_either_order && is_in_order(instruction.src[1], instruction.src[0]));
}

class CodeScanner {
 public:
  CodeScanner(const isa::Target& target, const Part& part)
      : target_(target), part_(part), words_(part.words) {}

  CodeScan scan() {
    for (size_t index = 0; index < words_.size(); ++index) {
      if (words_[index] >> 28 != kShortScalarPrefix) continue;
      const isa::Variant* variant = isa::find_variant(target_, words_[index]);
      if (variant == nullptr) continue;
      const bool is_branch = variant->operation->immediate == isa::Immediate::branch;
      if ((!is_branch && variant->operation->op != Op::s_getpc_b64) || !starts_instruction(index)) continue;
      is_branch ? add_branch(index) : follow_pc(index);
    }
    std::sort(found_.branches.begin(), found_.branches.end());
    return std::move(found_);
  }

 private:
  std::optional<Instruction> decode_at(size_t index) const { return decode(target_, words_.subspan(index)); }

  // A word that would be a short instruction is followed by the start of one, whatever it really is. From
  // there on, long instructions and their second words alternate.
  bool starts_instruction(size_t index) const {
    if (part_.is_in_table(4 * index)) return false;
    size_t known = index;
    for (; known > 0; --known) {
      const std::optional<Instruction> before = decode_at(known - 1);
      if (!before || before->size == 4 || part_.is_in_table(4 * known - 4)) break;
    }
    for (const Symbol* symbol : part_.symbols_from(4 * known)) {
      if (symbol->offset > 4 * index) break;
      if (symbol->offset % 4 == 0) known = symbol->offset / 4;
    }
    return (index - known) % 2 == 0;
  }

  void add_branch(size_t index) {
    const uint64_t to = 4 * (index + 1 + static_cast<int16_t>(words_[index]));
    if (to <= part_.size()) found_.branches.push_back({to, 4 * index});
  }

  // Calls `visit` with each instruction from `index` on and the index after it, while it returns true.
  template <class Visit>
  void look_ahead(size_t index, Visit visit) const {
    for (unsigned step = 0; step < kLookAhead; ++step) {
      const std::optional<Instruction> instruction = decode_at(index);
      if (!instruction || !visit(*instruction, index += instruction->size / 4) || leaves(*instruction))
        return;
    }
  }

  void follow_pc(size_t origin) {
    const std::optional<Instruction> get_pc = decode_at(origin);
    if (!get_pc) return;
    const unsigned pair = get_pc->dst.index;
    look_ahead(origin + 1, [&](const Instruction& instruction, size_t next) {
      const bool adds = instruction.op == Op::s_add_u32 || instruction.op == Op::s_add_i32;
      const bool subtracts = instruction.op == Op::s_sub_u32 || instruction.op == Op::s_sub_i32;
      if ((adds || subtracts) && offsets_register(instruction, pair, adds)) {
        const int64_t literal = static_cast<int32_t>(words_[next - 1]);
        found_.sums.push_back(
            {4 * origin, 4 * (next - 1), adds ? find_high_literal(next, pair + 1) : std::nullopt,
             adds ? literal : -literal, subtracts, is_loaded_from(next, instruction.dst.index)});
      }
      return !includes(register_use(target_, instruction).writes, pair);
    });
  }

  std::optional<uint64_t> find_high_literal(size_t index, unsigned sgpr) const {
    std::optional<uint64_t> found;
    look_ahead(index, [&](const Instruction& instruction, size_t next) {
      if (instruction.op != Op::s_addc_u32) return true;
      if (offsets_register(instruction, sgpr, true)) found = 4 * (next - 1);
      return false;
    });
    return found;
  }

  bool is_loaded_from(size_t index, unsigned sgpr) const {
    bool is_loaded = false;
    look_ahead(index, [&](const Instruction& instruction, size_t /*next*/) {
      if (instruction.op == Op::s_swappc_b64) return false;
      is_loaded = isa::operation(instruction.op).unit > isa::Unit::control &&
                  includes(register_use(target_, instruction).reads, sgpr);
      return !is_loaded;
    });
    return is_loaded;
  }

  const isa::Target& target_;
  const Part& part_;
  std::span<const uint32_t> words_;
  CodeScan found_;
};

}  // namespace

CodeScan scan_code(const isa::Target& target, const Part& part) { return CodeScanner(target, part).scan(); }

}  // namespace gcn::listing
