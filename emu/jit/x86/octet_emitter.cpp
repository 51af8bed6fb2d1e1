#include "emu/jit/x86/octet_emitter.hpp"

#include <algorithm>
#include <map>

#include "emu/jit/x86/body_emitter.hpp"

namespace gcn::emu::jit {
namespace {

constexpr x86::Ymm kStrides = x86::ymm1;
/// The VGPR's bit of Wave::vgprs_with_known_strides. The base reader clears it unless the inactive lanes have
/// the strides too.
constexpr x86::Gpq kKnownBit = x86::r8;
constexpr x86::Gpq kKnown = x86::r9;
constexpr x86::Ymm kPiece = x86::ymm14;

x86::Mem for_each_octet(ConstantPool& constants, const Strides& dwords, uint32_t bytes) {
  Workspace::Slot octets;
  for (size_t lane = 0; lane < octets.size(); ++lane) octets[lane] = dwords[lane % kOctetLanes];
  x86::Mem place = constants.of(octets);
  place.setSize(bytes);
  return place;
}

x86::Mem known_bits() { return wave_field(offsetof(Wave, vgprs_with_known_strides), sizeof(uint64_t)); }
x86::Mem known_strides_number(unsigned vgpr) {
  return x86::word_ptr(kKnown,
                       static_cast<int32_t>(offsetof(KnownStrides, strides) + vgpr * sizeof(uint16_t)));
}
x86::Mem known_bases(unsigned vgpr) { return x86::ptr(kKnown, known_bases_field(vgpr)); }

void note_as_known(x86::Assembler& a, unsigned vgpr, uint16_t strides_number) {
  a.or_(known_bits(), kKnownBit);
  a.mov(x86::eax, strides_number);
  a.mov(known_strides_number(vgpr), x86::ax);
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

void emit_base_reader(x86::Assembler& a, bool is_same_in_octet) {
  constexpr x86::Ymm kBases = x86::ymm0;
  constexpr x86::Ymm kAny = x86::ymm2;
  const auto strays = [](unsigned octet) { return x86::ymm(4 + octet); };
  constexpr unsigned kOctets = kWaveSize / kOctetLanes;
  for (unsigned octet = 0; octet < kOctets; ++octet) {
    const x86::Mem lanes = x86::ptr(x86::rsi, static_cast<int32_t>(octet * sizeof(Strides)));
    const x86::Ymm base = octet == 0 ? kBases : strays(octet);
    a.vpbroadcastd(base, lanes);
    if (octet != 0) a.vpblendd(kBases, kBases, base, 1U << octet);
    if (!is_same_in_octet) a.vpaddd(strays(octet), base, kStrides);
    a.vpxor(strays(octet), is_same_in_octet ? base : strays(octet), lanes);
    if (octet != 0) a.vpor(kAny, octet == 1 ? strays(0) : kAny, strays(octet));
  }
  a.vmovaps(x86::ptr(x86::rdi), kBases);
  const auto return_unless_any = [&a, kAny](bool is_known) {
    const asmjit::Label some = a.newLabel();
    a.vptest(kAny, kAny);
    a.short_().jnz(some);
    if (!is_known) a.xor_(kKnownBit, kKnownBit);
    a.ret();
    a.bind(some);
  };
  return_unless_any(true);
  for (unsigned octet = 0; octet < kOctets; ++octet) {
    a.mov(kMaskByte.r32(), octet);
    expand_mask(a, kStrides, scalar_register(isa::kExec, 2));
    a.vpand(octet == 0 ? kAny : kStrides, kStrides, strays(octet));
    if (octet != 0) a.vpor(kAny, kAny, kStrides);
  }
  return_unless_any(false);
  a.xor_(kKnownBit, kKnownBit);
  a.mov(workspace_field(offsetof(Workspace, stray_input), sizeof(void*)), x86::rsi);
  a.ret();
}

void emit_read_bases(x86::Assembler& a, ConstantPool& constants, const Routines& routines, unsigned vgpr,
                     const Strides& strides, uint16_t strides_number) {
  const asmjit::Label read = a.newLabel();
  const asmjit::Label done = a.newLabel();
  a.mov(kKnown, known_strides_pointer());
  if (vgpr < KnownStrides::kWithBits) {
    a.mov(kKnownBit, uint64_t{1} << vgpr);
    a.test(known_bits(), kKnownBit);
    a.short_().jz(read);
    a.movzx(x86::eax, known_strides_number(vgpr));
    a.cmp(x86::eax, strides_number);
    a.short_().je(done);
    a.xor_(known_bits(), kKnownBit);
  }
  a.bind(read);
  const bool is_same_in_octet = strides == Strides{};
  a.lea(x86::rsi, x86::ptr(kVgprRegister, static_cast<int32_t>(vgpr * sizeof(Lanes))));
  a.lea(x86::rdi, known_bases(vgpr));
  if (!is_same_in_octet) a.vmovaps(kStrides, for_each_octet(constants, strides, kStrides.size()));
  a.call(is_same_in_octet ? routines.read_equal_bases : routines.read_bases);
  if (vgpr < KnownStrides::kWithBits) note_as_known(a, vgpr, strides_number);
  a.bind(done);
}

// The host's prefetchers follow neither tiles nor columns.
void emit_prefetch_octets(x86::Assembler& a, const OctetStarts& starts, PrefetchHistory& history,
                          uint32_t octet_bytes, bool stores) {
  constexpr uint32_t kLineBytes = 64;
  const auto offset_of = [&](unsigned octet) {
    return workspace_slot(starts.slot, sizeof(uint32_t)).cloneAdjusted(octet * sizeof(uint32_t));
  };
  const x86::Mem last_offset = x86::dword_ptr(x86::rsi, x86::rcx, 2);
  a.mov(x86::rsi, history.data());
  a.mov(x86::ecx, wave_field(offsetof(Wave, index), sizeof(uint32_t)));
  a.mov(x86::edx, last_offset);
  a.mov(x86::eax, offset_of(0));
  a.mov(last_offset, x86::eax);
  a.sub(x86::rax, x86::rdx);
  // Look ahead by twice the distance that the address has just moved.
  a.add(x86::rax, x86::rax);
  a.add(x86::rax, workspace_field(starts.memory_field, sizeof(void*)));
  for (unsigned octet = 0; octet < kWaveSize / kOctetLanes; octet += octet_bytes < kLineBytes ? 2 : 1) {
    a.mov(x86::edx, offset_of(octet));
    a.emit(stores ? Inst::kIdPrefetchw : Inst::kIdPrefetcht0, x86::ptr(x86::rax, x86::rdx));
  }
}

void emit_forget_strides(x86::Assembler& a, const VgprSet& written) {
  const uint64_t bits = (written & VgprSet(UINT64_MAX)).to_ullong();
  if (bits > INT32_MAX) {
    a.mov(x86::rax, ~bits);
    a.and_(known_bits(), x86::rax);
  } else if (bits != 0) {
    a.and_(known_bits(), ~bits);
  }
}

void emit_record_strides(x86::Assembler& a, std::span<const NewStrides> made) {
  if (made.empty()) return;
  const asmjit::Label done = a.newLabel();
  a.cmp(scalar_register(isa::kExec, 2), -1);
  a.jne(done);
  a.mov(kKnown, known_strides_pointer());
  for (const NewStrides& octets : made) {
    a.vmovaps(x86::ymm0, workspace_slot(octets.bases_slot, sizeof(Strides)));
    a.vmovaps(known_bases(octets.vgpr), x86::ymm0);
    a.mov(kKnownBit, uint64_t{1} << octets.vgpr);
    note_as_known(a, octets.vgpr, octets.strides_number);
  }
  a.bind(done);
}

template <class EmitOctet>
void OctetEmitter::by_octets(const x86::Vec& to, EmitOctet emit_octet) {
  if (!to.isZmm()) return emit_octet(to.ymm(), 0);
  emit_octet(x86::ymm13, 0);
  emit_octet(x86::ymm15, 1);
  a_.vinserti64x4(to.zmm(), x86::zmm13, x86::ymm15, 1);
}

void OctetEmitter::emit(const x86::Vec& to, const StridedValue& value) {
  by_octets(to, [&](const x86::Ymm& half, unsigned octet) {
    a_.vpbroadcastd(half, of_octet(value.bases_slot, octet));
  });
  if (value.strides != Strides{}) a_.vpaddd(to, to, for_each_octet(constants_, value.strides, to.size()));
}

void OctetEmitter::emit(const x86::Vec& to, const OctetRead& read) {
  by_octets(to, [&](const x86::Ymm& half, unsigned octet) {
    read_octet(half, read, pointer_to(read.starts, octet));
  });
}

x86::Mem OctetEmitter::of_octet(size_t slot, unsigned octet) const {
  x86::Mem dword = workspace_slot(slot, sizeof(uint32_t));
  dword.addOffset((first_lane_.value_or(0) / kOctetLanes + octet) * sizeof(uint32_t));
  if (!first_lane_) dword.setIndex(kMaskByte, 2);
  return dword;
}

x86::Gpq OctetEmitter::pointer_to(const OctetStarts& starts, unsigned octet) {
  const auto known = std::ranges::find(held_, std::pair(starts.slot, octet));
  if (known != held_.end()) return free_registers_[known - held_.begin()];
  x86::Gpq pointer = x86::rax;
  if (!held_.empty()) {
    const size_t oldest = pointers_made_++ % held_.size();
    held_[oldest] = {starts.slot, octet};
    pointer = free_registers_[oldest];
  }
  a_.mov(pointer.r32(), of_octet(starts.slot, octet));
  a_.add(pointer, workspace_field(starts.memory_field, sizeof(void*)));

  return pointer;
}

void OctetEmitter::read_octet(const x86::Ymm& to, const OctetRead& read, const x86::Gpq& octet) {
  const int32_t lowest = std::ranges::min(read.places);
  if (read.bytes <= 4 && are_in_order(read.places, read.bytes)) {
    const asmjit::InstId widen = read.bytes == 1 ? Inst::kIdVpmovzxbd : Inst::kIdVpmovzxwd;
    a_.emit(read.bytes == 4 ? Inst::kIdVmovups : widen, to, x86::ptr(octet, lowest));
    return;
  }
  if (read.bytes == 4 && span_a_register(read.places)) {
    Strides order;
    std::ranges::transform(read.places, order.begin(), [&](int32_t place) { return (place - lowest) / 4; });
    a_.vmovaps(to, for_each_octet(constants_, order, to.size()));
    a_.vpermd(to, to, x86::ptr(octet, lowest));
    return;
  }
  std::map<int32_t, unsigned> lanes_by_place;
  for (unsigned lane = 0; lane < kOctetLanes; ++lane) lanes_by_place[read.places[lane]] |= 1U << lane;
  for (const auto& [place, lanes] : lanes_by_place) {
    a_.emit(broadcast_of(read.bytes), place == lowest ? to : kPiece, x86::ptr(octet, place));
    if (place != lowest) a_.vpblendd(to, to, kPiece, lanes);
  }
}

}  // namespace gcn::emu::jit
