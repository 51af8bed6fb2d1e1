// The x86 code that takes rows apart and puts them together.
#pragma once

#include <span>
#include <vector>

#include "emu/jit/frame.hpp"
#include "emu/jit/liveness.hpp"
#include "emu/jit/row_access.hpp"

namespace gcn::emu::jit {

/// The routine that emit_reading_of_leads calls.
void emit_lead_reader(x86::Assembler& assembler, bool is_flat);

/// Puts the leads of a VGPR in the KnownRows. If an active lane is not at its step, Frame::stray_input is
/// set.
void emit_reading_of_leads(x86::Assembler& assembler, ConstantPool& constants, const Routines& routines,
                           unsigned vgpr, const RowSteps& steps, uint16_t number_of_steps);

/// Fetches where the rows of a global address will be, if they move on as they just have.
void emit_prefetching_of_rows(x86::Assembler& assembler, const RowStarts& starts, PrefetchHistory& history,
                              uint32_t row_bytes, bool stores);

/// Must go with all code that writes VGPRs.
void emit_forgetting_of_rows(x86::Assembler& assembler, const VgprSet& written);

/// A VGPR that a loop is about to give a known shape.
struct MadeRows {
  unsigned vgpr;
  uint16_t number_of_steps;
  size_t leads_slot;
};

/// Spares them their next test, if all lanes are active.
void emit_noting_of_rows(x86::Assembler& assembler, std::span<const MadeRows> made);

/// Emits the nodes of one loop's body that work by rows.
class RowEmitter {
 public:
  /// A body with such nodes must leave these vector registers to them. AVX2 has its result for the others.
  static constexpr uint32_t kSpareWithAvx2 = 1U << 14;
  static constexpr uint32_t kSpareWithAvx512 = 7U << 13;

  /// It keeps pointers to rows in `free_registers`.
  RowEmitter(x86::Assembler& assembler, ConstantPool& constants, std::span<const x86::Gpq> free_registers,
             std::optional<unsigned> first_lane)
      : a_(assembler),
        constants_(constants),
        free_registers_(free_registers),
        first_lane_(first_lane),
        held_(free_registers.size()) {}

  void emit(const x86::Vec& to, const RowValue& value);
  void emit(const x86::Vec& to, const RowRead& read);

 private:
  /// `emit_row` takes a register, and the row's number within the chunk.
  template <class EmitRow>
  void by_rows(const x86::Vec& to, EmitRow emit_row);
  x86::Mem of_row(size_t slot, unsigned row) const;
  x86::Gpq pointer_to(const RowStarts& starts, unsigned row);
  void read_row(const x86::Ymm& to, const RowRead& read, const x86::Gpq& row);

  x86::Assembler& a_;
  ConstantPool& constants_;
  std::span<const x86::Gpq> free_registers_;
  std::optional<unsigned> first_lane_;
  /// By free register: the slot and the row that it points at.
  std::vector<std::optional<std::pair<size_t, unsigned>>> held_;
  size_t pointers_made_ = 0;
};

}  // namespace gcn::emu::jit
