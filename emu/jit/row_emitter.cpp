#include "emu/jit/row_emitter.hpp"

#include <algorithm>
#include <map>

#include "emu/jit/chunk_body.hpp"

namespace gcn::emu::jit {
namespace {

constexpr x86::Ymm kSteps = x86::ymm1;
/// The reader of leads clears it unless even the inactive lanes are at their steps.
constexpr x86::Gpq kKnownBit = x86::r8;
constexpr x86::Gpq kKnown = x86::r9;
constexpr x86::Ymm kPiece = x86::ymm14;

x86::Mem for_each_row(ConstantPool& constants, const RowSteps& dwords, uint32_t bytes) {
  Frame::Slot rows;
  for (size_t lane = 0; lane < rows.size(); ++lane) rows[lane] = dwords[lane % kRowLanes];
  x86::Mem place = constants.of(rows);
  place.setSize(bytes);
  return place;
}

x86::Mem known_bits() { return wave_field(offsetof(Wave, vgprs_with_known_rows), sizeof(uint64_t)); }
x86::Mem known_steps(unsigned vgpr) {
  return x86::word_ptr(kKnown, static_cast<int32_t>(offsetof(KnownRows, steps) + vgpr * sizeof(uint16_t)));
}
x86::Mem known_leads(unsigned vgpr) { return x86::ptr(kKnown, known_leads_field(vgpr)); }

void note_as_known(x86::Assembler& a, unsigned vgpr, uint16_t number_of_steps) {
  a.or_(known_bits(), kKnownBit);
  a.mov(x86::eax, number_of_steps);
  a.mov(known_steps(vgpr), x86::ax);
}

asmjit::InstId broadcast_of(unsigned bytes) {
  switch (bytes) {
    case 1: return Inst::kIdVpbroadcastb;
    case 2: return Inst::kIdVpbroadcastw;
    case 4: return Inst::kIdVpbroadcastd;
    case 8: return Inst::kIdVpbroadcastq;
    default: return Inst::kIdVbroadcasti128;
  }
}

}  // namespace

void emit_lead_reader(x86::Assembler& a, bool is_flat) {
  constexpr x86::Ymm kLeads = x86::ymm0;
  constexpr x86::Ymm kAny = x86::ymm2;
  const auto strays = [](unsigned row) { return x86::ymm(4 + row); };
  constexpr unsigned kRows = kWaveSize / kRowLanes;
  for (unsigned row = 0; row < kRows; ++row) {
    const x86::Mem lanes = x86::ptr(x86::rsi, static_cast<int32_t>(row * sizeof(RowSteps)));
    const x86::Ymm lead = row == 0 ? kLeads : strays(row);
    a.vpbroadcastd(lead, lanes);
    if (row != 0) a.vpblendd(kLeads, kLeads, lead, 1U << row);
    if (!is_flat) a.vpaddd(strays(row), lead, kSteps);
    a.vpxor(strays(row), is_flat ? lead : strays(row), lanes);
    if (row != 0) a.vpor(kAny, row == 1 ? strays(0) : kAny, strays(row));
  }
  a.vmovaps(x86::ptr(x86::rdi), kLeads);
  const auto return_unless_any = [&a, kAny](bool is_known) {
    const asmjit::Label some = a.newLabel();
    a.vptest(kAny, kAny);
    a.short_().jnz(some);
    if (!is_known) a.xor_(kKnownBit, kKnownBit);
    a.ret();
    a.bind(some);
  };
  return_unless_any(true);
  for (unsigned row = 0; row < kRows; ++row) {
    a.mov(kMaskByte.r32(), row);
    expand_mask(a, kSteps, scalar_register(isa::kExec, 2));
    a.vpand(row == 0 ? kAny : kSteps, kSteps, strays(row));
    if (row != 0) a.vpor(kAny, kAny, kSteps);
  }
  return_unless_any(false);
  a.xor_(kKnownBit, kKnownBit);
  a.mov(frame_field(offsetof(Frame, stray_input), sizeof(void*)), x86::rsi);
  a.ret();
}

void emit_reading_of_leads(x86::Assembler& a, ConstantPool& constants, const Routines& routines,
                           unsigned vgpr, const RowSteps& steps, uint16_t number_of_steps) {
  const asmjit::Label read = a.newLabel();
  const asmjit::Label done = a.newLabel();
  a.mov(kKnown, known_rows_pointer());
  if (vgpr < KnownRows::kWithBits) {
    a.mov(kKnownBit, uint64_t{1} << vgpr);
    a.test(known_bits(), kKnownBit);
    a.short_().jz(read);
    a.movzx(x86::eax, known_steps(vgpr));
    a.cmp(x86::eax, number_of_steps);
    a.short_().je(done);
    a.xor_(known_bits(), kKnownBit);
  }
  a.bind(read);
  const bool is_flat = steps == RowSteps{};
  a.lea(x86::rsi, x86::ptr(kVgprRegister, static_cast<int32_t>(vgpr * sizeof(Lanes))));
  a.lea(x86::rdi, known_leads(vgpr));
  if (!is_flat) a.vmovaps(kSteps, for_each_row(constants, steps, kSteps.size()));
  a.call(is_flat ? routines.read_flat_leads : routines.read_leads);
  if (vgpr < KnownRows::kWithBits) note_as_known(a, vgpr, number_of_steps);
  a.bind(done);
}

// The host's prefetchers follow neither tiles nor columns.
void emit_prefetching_of_rows(x86::Assembler& a, const RowStarts& starts, PrefetchHistory& history,
                              uint32_t row_bytes, bool stores) {
  constexpr uint32_t kLineBytes = 64;
  const auto offset_of = [&](unsigned row) {
    return frame_slot(starts.slot, sizeof(uint32_t)).cloneAdjusted(row * sizeof(uint32_t));
  };
  const x86::Mem last_offset = x86::dword_ptr(x86::rsi, x86::rcx, 2);
  a.mov(x86::rsi, history.data());
  a.mov(x86::ecx, wave_field(offsetof(Wave, index), sizeof(uint32_t)));
  a.mov(x86::edx, last_offset);
  a.mov(x86::eax, offset_of(0));
  a.mov(last_offset, x86::eax);
  a.sub(x86::rax, x86::rdx);
  // Twice as far as it has just moved.
  a.add(x86::rax, x86::rax);
  a.add(x86::rax, frame_field(starts.base_field, sizeof(void*)));
  for (unsigned row = 0; row < kWaveSize / kRowLanes; row += row_bytes < kLineBytes ? 2 : 1) {
    a.mov(x86::edx, offset_of(row));
    a.emit(stores ? Inst::kIdPrefetchw : Inst::kIdPrefetcht0, x86::ptr(x86::rax, x86::rdx));
  }
}

void emit_forgetting_of_rows(x86::Assembler& a, const VgprSet& written) {
  const uint64_t bits = (written & VgprSet(UINT64_MAX)).to_ullong();
  if (bits > INT32_MAX) {
    a.mov(x86::rax, ~bits);
    a.and_(known_bits(), x86::rax);
  } else if (bits != 0) {
    a.and_(known_bits(), ~bits);
  }
}

void emit_noting_of_rows(x86::Assembler& a, std::span<const MadeRows> made) {
  if (made.empty()) return;
  const asmjit::Label done = a.newLabel();
  a.cmp(scalar_register(isa::kExec, 2), -1);
  a.jne(done);
  a.mov(kKnown, known_rows_pointer());
  for (const MadeRows& rows : made) {
    a.vmovaps(x86::ymm0, frame_slot(rows.leads_slot, sizeof(RowSteps)));
    a.vmovaps(known_leads(rows.vgpr), x86::ymm0);
    a.mov(kKnownBit, uint64_t{1} << rows.vgpr);
    note_as_known(a, rows.vgpr, rows.number_of_steps);
  }
  a.bind(done);
}

template <class EmitRow>
void RowEmitter::by_rows(const x86::Vec& to, EmitRow emit_row) {
  if (!to.isZmm()) return emit_row(to.ymm(), 0);
  emit_row(x86::ymm13, 0);
  emit_row(x86::ymm15, 1);
  a_.vinserti64x4(to.zmm(), x86::zmm13, x86::ymm15, 1);
}

void RowEmitter::emit(const x86::Vec& to, const RowValue& value) {
  by_rows(to,
          [&](const x86::Ymm& half, unsigned row) { a_.vpbroadcastd(half, of_row(value.leads_slot, row)); });
  if (value.steps != RowSteps{}) a_.vpaddd(to, to, for_each_row(constants_, value.steps, to.size()));
}

void RowEmitter::emit(const x86::Vec& to, const RowRead& read) {
  by_rows(to,
          [&](const x86::Ymm& half, unsigned row) { read_row(half, read, pointer_to(read.starts, row)); });
}

x86::Mem RowEmitter::of_row(size_t slot, unsigned row) const {
  x86::Mem dword = frame_slot(slot, sizeof(uint32_t));
  dword.addOffset((first_lane_.value_or(0) / kRowLanes + row) * sizeof(uint32_t));
  if (!first_lane_) dword.setIndex(kMaskByte, 2);
  return dword;
}

x86::Gpq RowEmitter::pointer_to(const RowStarts& starts, unsigned row) {
  const auto known = std::ranges::find(held_, std::pair(starts.slot, row));
  if (known != held_.end()) return free_registers_[known - held_.begin()];
  x86::Gpq pointer = x86::rax;
  if (!held_.empty()) {
    const size_t oldest = pointers_made_++ % held_.size();
    held_[oldest] = {starts.slot, row};
    pointer = free_registers_[oldest];
  }
  a_.mov(pointer.r32(), of_row(starts.slot, row));
  a_.add(pointer, frame_field(starts.base_field, sizeof(void*)));

  return pointer;
}

void RowEmitter::read_row(const x86::Ymm& to, const RowRead& read, const x86::Gpq& row) {
  const int32_t lowest = std::ranges::min(read.places);
  if (read.bytes <= 4 && are_in_order(read.places, read.bytes)) {
    const asmjit::InstId widen = read.bytes == 1 ? Inst::kIdVpmovzxbd : Inst::kIdVpmovzxwd;
    a_.emit(read.bytes == 4 ? Inst::kIdVmovups : widen, to, x86::ptr(row, lowest));
    return;
  }
  if (read.bytes == 4 && span_a_register(read.places)) {
    RowSteps order;
    std::ranges::transform(read.places, order.begin(), [&](int32_t place) { return (place - lowest) / 4; });
    a_.vmovaps(to, for_each_row(constants_, order, to.size()));
    a_.vpermd(to, to, x86::ptr(row, lowest));
    return;
  }
  std::map<int32_t, unsigned> lanes_by_place;
  for (unsigned lane = 0; lane < kRowLanes; ++lane) lanes_by_place[read.places[lane]] |= 1U << lane;
  for (const auto& [place, lanes] : lanes_by_place) {
    a_.emit(broadcast_of(read.bytes), place == lowest ? to : kPiece, x86::ptr(row, place));
    if (place != lowest) a_.vpblendd(to, to, kPiece, lanes);
  }
}

}  // namespace gcn::emu::jit
