// The x86 code that takes octets apart and puts them together.
#pragma once

#include <span>
#include <vector>

#include "emu/analysis/liveness.hpp"
#include "emu/jit/opt/strided_access.hpp"
#include "emu/jit/x86/constant_pool.hpp"

namespace gcn::emu::jit {

/// The routine that `emit_read_bases` calls. It copies the bases of the VGPR at rsi to rdi, and tests its
/// lanes against the strides in ymm1.
void emit_base_reader(x86::Assembler& assembler, bool is_same_in_octet);

/// Puts the bases of a VGPR in the KnownStrides. If an active lane is not at its stride,
/// Workspace::stray_input is set.
void emit_read_bases(x86::Assembler& assembler, ConstantPool& constants, const Routines& routines,
                     unsigned vgpr, const Strides& strides, uint16_t strides_number);

/// Fetches where the octets of a global address will be, if they move on as they just have.
void emit_prefetch_octets(x86::Assembler& assembler, const OctetStarts& starts, PrefetchHistory& history,
                          uint32_t octet_bytes, bool stores);

/// Must go with all code that writes VGPRs.
void emit_forget_strides(x86::Assembler& assembler, const VgprSet& written);

/// A VGPR that a loop is about to give a known pattern.
struct NewStrides {
  unsigned vgpr;
  uint16_t strides_number;
  size_t bases_slot;
};

/// Records those strides as known, if all lanes are active. That spares the VGPRs their next test.
void emit_record_strides(x86::Assembler& assembler, std::span<const NewStrides> made);

/// Emits the nodes of one loop's body that work by octets.
class OctetEmitter {
 public:
  /// The vector registers that a body with such nodes must leave free for them. With AVX2, the result
  /// register is the second one that they need.
  static constexpr uint32_t kSpareWithAvx2 = 1U << 14;
  static constexpr uint32_t kSpareWithAvx512 = 7U << 13;

  /// It keeps pointers to octets in `free_registers`.
  OctetEmitter(x86::Assembler& assembler, ConstantPool& constants, std::span<const x86::Gpq> free_registers,
               std::optional<unsigned> first_lane)
      : a_(assembler),
        constants_(constants),
        free_registers_(free_registers),
        first_lane_(first_lane),
        held_(free_registers.size()) {}

  void emit(const x86::Vec& to, const StridedValue& value);
  void emit(const x86::Vec& to, const OctetRead& read);

 private:
  /// `emit_octet` takes a register, and the octet's number within the chunk.
  template <class EmitOctet>
  void by_octets(const x86::Vec& to, EmitOctet emit_octet);
  x86::Mem of_octet(size_t slot, unsigned octet) const;
  x86::Gpq pointer_to(const OctetStarts& starts, unsigned octet);
  void read_octet(const x86::Ymm& to, const OctetRead& read, const x86::Gpq& octet);

  x86::Assembler& a_;
  ConstantPool& constants_;
  std::span<const x86::Gpq> free_registers_;
  std::optional<unsigned> first_lane_;
  /// For each of the free registers: the slot and the octet whose host address it holds.
  std::vector<std::optional<std::pair<size_t, unsigned>>> held_;
  size_t pointers_made_ = 0;
};

}  // namespace gcn::emu::jit
