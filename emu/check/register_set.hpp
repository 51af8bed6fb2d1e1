// One numbering for the registers of all files, so that one table or bit set covers them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>

#include "isa/codec/register_use.hpp"

namespace gcn::check {

/// Scalar registers keep the numbers of isa/codec/registers.hpp. The others follow.
using Register = uint16_t;

inline constexpr Register kScc = isa::kScalarFileSize;
/// Pads lists of fixed length, and always counts as defined.
inline constexpr Register kNoRegister = kScc + 1;
inline constexpr Register kFirstVgpr = kNoRegister + 1;
inline constexpr Register kRegisterCount = kFirstVgpr + isa::kVectorFileSize;

constexpr bool is_vgpr(Register id) { return id >= kFirstVgpr; }
constexpr Register vgpr(unsigned number) { return static_cast<Register>(kFirstVgpr + number); }

constexpr Register register_in(isa::RegisterFile file, unsigned number) {
  if (file == isa::RegisterFile::scc) return kScc;
  if (file == isa::RegisterFile::vector) return number < isa::kVectorFileSize ? vgpr(number) : kNoRegister;
  return number < isa::kScalarFileSize ? static_cast<Register>(number) : kNoRegister;
}

/// The operand's first register, or kNoRegister.
constexpr Register register_of(const isa::Operand& operand) {
  const isa::RegisterRange range = range_of(operand);
  return range.count != 0 ? register_in(range.file, range.first) : kNoRegister;
}

inline std::string register_name(Register id) {
  if (id == kScc) return "scc";
  if (!is_vgpr(id)) return to_string(isa::RegisterRange{isa::RegisterFile::scalar, id});
  return to_string(isa::RegisterRange{isa::RegisterFile::vector, static_cast<uint16_t>(id - kFirstVgpr)});
}

class RegisterSet {
 public:
  /// The hazard check numbers hardware registers from kRegisterCount on.
  static constexpr Register kHardwareRegisters = 34;
  static constexpr Register kCapacity = (kRegisterCount + kHardwareRegisters + 63) / 64 * 64;

  RegisterSet& add(Register id) {
    if (id != kNoRegister) words_[id / 64] |= uint64_t{1} << (id % 64);
    return *this;
  }
  RegisterSet& add(const isa::RegisterRange& range) {
    for (unsigned i = 0; i < range.count; ++i) add(register_in(range.file, range.first + i));
    return *this;
  }
  RegisterSet& add(const isa::Operand& operand) { return add(range_of(operand)); }

  /// Those from `first` up to `end`.
  static RegisterSet between(Register first, Register end) {
    RegisterSet set;
    for (Register id = first; id < end; ++id) set.add(id);
    return set;
  }

  bool has(Register id) const { return ((words_[id / 64] >> (id % 64)) & 1) != 0; }
  bool empty() const { return !intersects(*this); }
  bool intersects(const RegisterSet& other) const {
    uint64_t common = 0;
    for (size_t i = 0; i < words_.size(); ++i) common |= words_[i] & other.words_[i];
    return common != 0;
  }

  RegisterSet& operator|=(const RegisterSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  RegisterSet& operator-=(const RegisterSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
    return *this;
  }
  bool operator==(const RegisterSet&) const = default;
  friend RegisterSet operator|(RegisterSet a, const RegisterSet& b) { return a |= b; }
  friend RegisterSet operator&(RegisterSet a, const RegisterSet& b) {
    for (size_t i = 0; i < a.words_.size(); ++i) a.words_[i] &= b.words_[i];
    return a;
  }

  /// Lowest first.
  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t word = words_[i]; word != 0; word &= word - 1) {
        visit(static_cast<Register>(i * 64 + std::countr_zero(word)));
      }
    }
  }
  /// The set must not be empty.
  Register first() const {
    size_t i = 0;
    while (words_[i] == 0) ++i;
    return static_cast<Register>(i * 64 + std::countr_zero(words_[i]));
  }

 private:
  std::array<uint64_t, kCapacity / 64> words_{};
};

}  // namespace gcn::check
