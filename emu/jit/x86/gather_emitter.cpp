#include "emu/jit/x86/gather_emitter.hpp"

#include <bit>
#include <utility>

#include "emu/jit/x86/vector_instructions.hpp"

namespace gcn::emu::jit {
namespace {

/// It holds copies, since its rare path is emitted after the loop.
struct GatherEmitter {
  CodeBuffer& code;
  Gather gather;
  GatherSource source;
  x86::Vec to;
  x86::Vec spare;

  void run() const {
    x86::Assembler& a = code.a;
    const asmjit::Label scattered = a.newLabel(), done = a.newLabel();
    if (gather.may_be_consecutive && source.pattern == nullptr) {
      // This scalar test is all that scattered lanes pay.
      const asmjit::Label likely_consecutive = a.newLabel();
      a.mov(x86::eax, index_of(lanes() - 1));
      a.sub(x86::eax, index_of(0));
      a.cmp(x86::eax, (lanes() - 1) * stride());
      a.je(likely_consecutive);
      code.emit_later([*this, likely_consecutive, scattered, done] {
        code.a.bind(likely_consecutive);
        load_if_consecutive(scattered);
        code.a.jmp(done);
      });
    }
    a.bind(scattered);
    for (unsigned first = 0; first < lanes(); first += kQuadLanes) {
      const asmjit::Operand quad =
          quad_from(first + *gather.place.lane_in_quad, first == 0 ? to.xmm() : spare.xmm());
      if (first != 0)
        a.emit(to.isZmm() ? Inst::kIdVinserti32x4 : Inst::kIdVinserti128, to, to, quad, first / kQuadLanes);
      if (first == 0 && quad.isMem()) a.vmovups(to.xmm(), quad.as<x86::Mem>());
    }
    a.bind(done);
  }

  unsigned lanes() const { return to.size() / sizeof(uint32_t); }
  unsigned stride() const { return gather.place.bytes >> gather.index_shift; }
  x86::Mem index_of(unsigned lane) const { return source.indices.cloneAdjusted(4 * lane).cloneResized(4); }

  /// Lanes with less than 16 bytes come in pairs: an odd one only right after the one before it.
  x86::Mem address_of(unsigned lane) const {
    if (source.pattern != nullptr) return source.start.cloneAdjusted((*source.pattern)[lane]);
    const bool is_alone = gather.place.bytes == 16, is_even = !is_alone && lane % 2 == 0;
    if (is_alone) code.a.mov(x86::eax, index_of(lane));
    if (is_even) {
      code.a.mov(x86::rax, index_of(lane).cloneResized(8));
      code.a.mov(source.even_index.r32(), x86::eax);
      code.a.shr(x86::rax, 32);
    }
    x86::Mem address = source.start;
    address.setIndex(is_even ? source.even_index : x86::rax, gather.index_shift);
    return address;
  }

  /// The 16 bytes that the register gets of a quad: where they lie together, or else loaded `into`.
  asmjit::Operand quad_from(unsigned first, const x86::Xmm& into) const {
    const unsigned bytes = gather.place.bytes;
    const Pattern* pattern = source.pattern;
    if (bytes == 16 || (bytes == 8 && pattern != nullptr && (*pattern)[first + 1] == (*pattern)[first] + 8))
      return address_of(first).cloneResized(16);
    if (bytes < 8) {
      load_four(into, first);
    } else {
      code.a.vmovq(into, address_of(first));
      code.a.vmovhps(into, into, address_of(first + 1));
    }
    return into;
  }

  void load_four(const x86::Xmm& into, unsigned first) const {
    x86::Assembler& a = code.a;
    const unsigned bytes = gather.place.bytes;
    constexpr std::array kInserts = {Inst::kIdVpinsrb, Inst::kIdVpinsrw, Inst::kIdVpinsrd};
    bytes == 4 ? a.vmovd(into, address_of(first)) : a.vxorps(into, into, into);
    for (unsigned k = bytes == 4 ? 1 : 0; k < kQuadLanes; ++k) {
      asmjit::Operand element = address_of(first + k);
      if (bytes == 1 && to.isZmm()) {
        // Bochs, which tests this on hosts without AVX-512, gives wrong bytes for AVX-512's vpinsrb from
        // memory.
        const x86::Gp byte = source.pattern == nullptr && k % 2 == 0 ? source.even_index.r32() : x86::eax;
        a.emit(Inst::kIdMovzx, byte, std::exchange(element, byte));
      }
      a.emit(kInserts[bytes / 2], into, into, element, 4 * k / bytes);
    }
  }

  /// With the distance from the first index to the last in eax.
  void load_if_consecutive(const asmjit::Label& otherwise) const {
    x86::Assembler& a = code.a;
    // Indices that wrap around are far apart.
    a.add(x86::eax, index_of(0));
    a.jc(otherwise);
    a.vmovups(spare, code.digits(0xfedcba9876543210, to.size()));
    if (stride() > 1) a.vpslld(spare, spare, std::countr_zero(stride()));
    a.vpbroadcastd(to, index_of(0));
    a.vpaddd(spare, spare, to);
    a.vxorps(spare, spare, source.indices);
    if (to.isZmm()) {
      a.vptestmd(kTested, spare, spare);
      a.kortestw(kTested, kTested);
    } else {
      a.vptest(spare, spare);
    }
    a.jnz(otherwise);
    constexpr std::array kLoads = {Inst::kIdVpmovzxbd, Inst::kIdVpmovzxwd, Inst::kIdVmovups};
    a.emit(kLoads[gather.place.bytes / 2], to, address_of(0).cloneResized(gather.place.bytes * lanes()));
  }
};

}  // namespace

void emit_gather(CodeBuffer& code, const Gather& gather, const GatherSource& source, const x86::Vec& to,
                 const x86::Vec& spare) {
  GatherEmitter{code, gather, source, to, spare}.run();
}

}  // namespace gcn::emu::jit
