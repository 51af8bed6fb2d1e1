// All the variants of one chip, indexed for the codec and the assembler.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/codec/target.hpp"
#include "isa/codec/variant.hpp"

namespace gcn::isa {

class InstructionSet {
 public:
  // Built on first use. Thread-safe.
  static const InstructionSet& of(const Target& target);

  std::span<const Variant> variants() const { return variants_; }
  // Shortest first: the order in which the assembler tries them. Empty if the chip lacks the operation.
  std::span<const Variant> variants(Op op) const {
    const auto index = static_cast<size_t>(op);
    return {variants_.data() + first_of_op_[index], variants_.data() + first_of_op_[index + 1]};
  }
  // Null if there is none.
  const Variant* find(Op op, Encoding encoding) const {
    for (const Variant& variant : variants(op)) {
      if (variant.encoding == encoding) return &variant;
    }
    return nullptr;
  }
  const Variant* find(Encoding encoding, unsigned opcode) const {
    const auto& by_opcode = by_opcode_[static_cast<size_t>(encoding)];
    return opcode < by_opcode.size() ? by_opcode[opcode] : nullptr;
  }
  const Operation* find(std::string_view mnemonic) const;
  // The v_mfma_scale_* that shares its opcode. Null if there is none.
  const Variant* scaled_twin_of(const Variant& product) const;
  // Of an instruction that was decoded or assembled for this chip.
  const Variant& variant_of(const Instruction& instruction) const {
    return *find(instruction.op, instruction.encoding);
  }

 private:
  explicit InstructionSet(const Target& target);

  void add(const Operation& operation);
  void index_mnemonics() const;
  void add_older_matrix_names(const Operation& operation) const;

  const Target target_;
  std::vector<Variant> variants_;
  std::vector<const Variant*> scaled_;
  std::array<uint16_t, kOpCount + 1> first_of_op_{};
  std::array<std::vector<const Variant*>, static_cast<size_t>(Encoding::exp) + 1> by_opcode_;
  // Only the assembler needs these, and so they are filled when it first asks.
  mutable std::once_flag are_mnemonics_indexed_;
  mutable std::deque<std::string> older_names_;
  mutable std::unordered_map<std::string_view, const Operation*> by_mnemonic_;
};

}  // namespace gcn::isa
