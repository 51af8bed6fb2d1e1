#include "emu/jit/x86/body_emitter.hpp"

#include <bit>
#include <utility>

#include "emu/jit/x86/gather_emitter.hpp"
#include "emu/jit/x86/vector_instructions.hpp"

namespace gcn::emu::jit {
namespace {

class BodyEmitter {
 public:
  BodyEmitter(const BodySetting& setting, std::span<const BodyAction> actions)
      : setting_(setting),
        a_(setting.code.a),
        body_(setting.body),
        host_(body_.program.host()),
        spare_(host_.vector(setting.spare())),
        registers_(a_, body_.program, actions, setting.usable, setting.pinned, setting.first_free_cell,
                   [this](const VectorNode& node) { return place_of(node); }) {}

  void emit(const BodyAction& action) {
    using enum BodyAction::Verb;
    registers_.begin(action);
    if (action.verb == compute) return emit_node(action.inputs[0]);
    const auto value = [&] { return registers_.in_register(action.inputs[0]); };
    switch (action.verb) {
      case store: a_.vmovaps(chunk_of(LanesHome::of(action.target).address()), value()); break;
      case collect: add_to_mask(action.inputs[0], setting_.masks[action.target]); break;
      case keep: a_.vmovaps(VectorRegisters::cell(action.target, kRepeatingBytes), value().ymm()); break;
      case pin: registers_.copy(host_.vector(action.target), action.inputs[0]); break;
      default: write_place(body_.places[action.target], value(), action); break;
    }
    for (const Vector input : inputs_of(body_.program, action)) registers_.release(input);
  }

 private:
  /// The current chunk of 64 dwords.
  x86::Mem chunk_of(x86::Mem lanes) const {
    if (setting_.first_lane) lanes.addOffset(*setting_.first_lane * sizeof(uint32_t));
    if (!setting_.first_lane) lanes.setIndex(kFirstLane, 2);
    lanes.setSize(host_.bytes());
    return lanes;
  }

  x86::Mem octet_of(const ChunkPlace& place, unsigned octet, uint32_t bytes) const {
    const LoopPointer& pointer = body_.pointers[place.pointer];
    const int32_t distance = pointer.pattern == nullptr
                                 ? 0
                                 : (*pointer.pattern)[setting_.first_lane.value_or(0) + octet * kOctetLanes];
    x86::Mem address = x86::ptr(setting_.pointers[place.pointer], place.displacement + distance, bytes);
    if (!setting_.first_lane && pointer.scale > 0U)
      address.setIndex(kFirstLane, std::countr_zero(*pointer.scale));
    return address;
  }

  x86::Mem quad_of(const ChunkPlace& place, unsigned first) const {
    const Pattern& pattern = *body_.pointers[place.pointer].pattern;
    return octet_of(place, first / kOctetLanes, 16)
        .cloneAdjusted(pattern[first % kOctetLanes + *place.lane_in_quad]);
  }

  x86::Mem place_of(const VectorNode& node) const {
    switch (node.form) {
      case VectorNode::Form::constant: return setting_.code.repeating(node.detail);
      case VectorNode::Form::digits: return setting_.code.digits(node.detail, host_.bytes());
      case VectorNode::Form::lanes: return chunk_of(LanesHome::of(node.detail).address());
      case VectorNode::Form::chunk: return octet_of(body_.places[node.detail], 0, host_.bytes());
      default: return VectorRegisters::cell(node.detail, kRepeatingBytes);
    }
  }

  void emit_node(Vector value) {
    using enum VectorNode::Form;
    const VectorNode& node = body_.program[value];
    if (node.form == instruction) return emit_instruction(a_, body_.program, registers_, value);
    if (node.form == gathered) return gather(value);
    if (node.form == lane_mask)
      return expand(value, setting_.scalars.in_memory(static_cast<Value>(node.detail)));
    const x86::Vec to = registers_.allocate(value);
    switch (node.form) {
      case octets: return read_place(to, body_.places[node.detail]);
      case scalar:
        return broadcast(to, static_cast<Value>(node.detail / 2), node.detail % 2 != 0, node.is_mask);
      default: return read_other_chunk(to, body_.other_chunks[node.detail]);
    }
  }

  void gather(Vector value) {
    const VectorNode& node = body_.program[value];
    const Gather& gather = body_.gathers[node.detail];
    GatherSource source{octet_of(gather.place, 0, gather.place.bytes),
                        body_.pointers[gather.place.pointer].pattern};
    for (const Vector indices : node.inputs()) {
      source.indices = registers_.in_memory(indices);
      source.even_index = setting_.index;
      registers_.release(indices);
    }
    emit_gather(setting_.code, gather, source, registers_.allocate(value), spare_);
  }

  void broadcast(const x86::Vec& to, Value scalar, bool is_upper_half, bool is_bool) {
    if (!setting_.scalars.register_of(scalar) && !is_bool) {
      a_.vpbroadcastd(
          to, setting_.scalars.in_memory(scalar).cloneAdjusted(is_upper_half ? 4 : 0).cloneResized(4));
      return;
    }
    setting_.scalars.copy_to(x86::rax, scalar);
    if (is_upper_half) a_.shr(x86::rax, 32);
    if (is_bool) a_.neg(x86::eax);
    a_.vmovd(to.xmm(), x86::eax);
    a_.vpbroadcastd(to, to.xmm());
  }

  void expand(Vector value, const x86::Mem& mask) {
    if (setting_.first_lane) {
      a_.movzx(x86::eax, mask.cloneAdjusted(*setting_.first_lane / 8).cloneResized(host_.lanes() / 8));
    } else {
      a_.shrx(x86::rax, mask, kFirstLane);
      if (!host_.avx512) a_.movzx(x86::eax, x86::al);
    }
    if (const uint8_t id = body_.program[value].mask_register) {
      a_.kmovw(x86::k(id), x86::eax);
      return;
    }
    const x86::Vec to = registers_.allocate(value);
    if (host_.avx512) {
      a_.kmovw(kTested, x86::eax);
      a_.vpmovm2d(to, kTested);
    } else {
      a_.vpmovsxbd(to, x86::qword_ptr(kWorkspaceRegister, x86::rax, 3, offsetof(Workspace, lane_bytes)));
    }
  }

  x86::KReg in_mask_register(Vector bools) {
    if (const uint8_t id = body_.program[bools].mask_register) return x86::k(id);
    a_.vpmovd2m(kTested, registers_.in_register(bools));
    return kTested;
  }

  void add_to_mask(Vector bools, const x86::Gpq& mask) {
    const x86::Gpq bits = setting_.first_lane == 0U ? mask : x86::rax;
    if (host_.avx512) {
      a_.kmovw(bits.r32(), in_mask_register(bools));
    } else {
      a_.vmovmskps(bits.r32(), registers_.in_register(bools));
    }
    if (bits == mask) return;
    setting_.first_lane ? a_.shl(bits, *setting_.first_lane) : a_.shlx(bits, bits, kFirstLane);
    a_.or_(mask, bits);
  }

  void read_other_chunk(const x86::Vec& to, const OtherChunk& other) {
    x86::Mem from = other.home.address();
    if (setting_.first_lane) {
      from.addOffset((*other.offsets)[*setting_.first_lane]);
    } else {
      a_.mov(x86::eax, chunk_of(other.table.address()).cloneResized(4));
      from.setIndex(x86::rax);
    }
    a_.vmovaps(to, from.cloneResized(host_.bytes()));
  }

  void read_quads(const x86::Vec& to, const ChunkPlace& place) {
    a_.vmovups(to.xmm(), quad_of(place, 0));
    for (unsigned first = kQuadLanes; first < host_.lanes(); first += kQuadLanes)
      a_.emit(host_.avx512 ? Inst::kIdVinserti32x4 : Inst::kIdVinserti128, to, to, quad_of(place, first),
              first / kQuadLanes);
  }

  void read_place(const x86::Vec& to, const ChunkPlace& place) {
    if (place.lane_in_quad) return read_quads(to, place);
    constexpr std::array kBroadcasts = {Inst::kIdVpbroadcastb, Inst::kIdVpbroadcastw, Inst::kIdVpbroadcastd};
    constexpr std::array kLoads = {Inst::kIdVpmovzxbd, Inst::kIdVpmovzxwd, Inst::kIdVmovups};
    const auto read = [&](const x86::Vec& into, unsigned octet) {
      const uint32_t bytes = place.bytes * (place.is_broadcast ? 1 : into.size() / 4);
      a_.emit((place.is_broadcast ? kBroadcasts : kLoads)[place.bytes / 2], into,
              octet_of(place, octet, bytes));
    };
    if (place.is_whole) return read(to, 0);
    read(to.ymm(), 0);
    read(spare_.ymm(), 1);
    a_.vinserti64x4(to, to, spare_.ymm(), 1);
  }

  void write_quads(const ChunkPlace& place, const x86::Vec& data) {
    for (unsigned first = 0; first < host_.lanes(); first += kQuadLanes) {
      const x86::Mem to = quad_of(place, first);
      first == 0 ? a_.vmovups(to, data.xmm())
                 : a_.emit(host_.avx512 ? Inst::kIdVextracti32x4 : Inst::kIdVextracti128, to, data,
                           first / kQuadLanes);
    }
  }

  void write_with_avx512(const ChunkPlace& place, const x86::Vec& data, std::optional<x86::KReg> lanes) {
    constexpr std::array kStores = {Inst::kIdVpmovdb, Inst::kIdVpmovdw, Inst::kIdVmovups};
    const auto write = [&](unsigned octet, const x86::Vec& from) {
      if (lanes) a_.k(*lanes);
      a_.emit(kStores[place.bytes / 2], octet_of(place, octet, from.size() / 4 * place.bytes), from);
    };
    if (place.is_whole) return write(0, data);
    write(0, data.ymm());
    a_.vextracti64x4(spare_.ymm(), data, 1);
    if (lanes) a_.kshiftrw(kTested, *std::exchange(lanes, kTested), kOctetLanes);
    write(1, spare_.ymm());
  }

  /// Bytes or words, of all lanes, from the starts of both halves.
  void write_narrow_with_avx2(const ChunkPlace& place, const x86::Vec& data) {
    a_.vextracti128(spare_.xmm(), data, 1);
    a_.emit(place.bytes == 1 ? Inst::kIdVpunpckldq : Inst::kIdVpunpcklqdq, spare_.xmm(), data.xmm(),
            spare_.xmm());
    a_.emit(place.bytes == 1 ? Inst::kIdVmovq : Inst::kIdVmovups,
            octet_of(place, 0, kOctetLanes * place.bytes), spare_.xmm());
  }

  void write_place(const ChunkPlace& place, const x86::Vec& data, const BodyAction& action) {
    if (place.lane_in_quad) return write_quads(place, data);
    const bool is_masked = action.input_count == 2;
    if (host_.avx512)
      return write_with_avx512(place, data,
                               is_masked ? std::optional(in_mask_register(action.inputs[1])) : std::nullopt);
    if (place.bytes < 4) return write_narrow_with_avx2(place, data);
    const x86::Mem to = octet_of(place, 0, data.size());
    // A blend and a whole store, since a masked store of AVX2 is slow, and keeps the next load waiting.
    if (is_masked) {
      a_.vmovups(spare_, to);
      a_.vblendvps(spare_, spare_, data, registers_.in_register(action.inputs[1]));
    }
    a_.vmovups(to, is_masked ? spare_ : data);
  }

  const BodySetting& setting_;
  x86::Assembler& a_;
  const LoopBody& body_;
  HostVectors host_;
  x86::Vec spare_;
  VectorRegisters registers_;
};

}  // namespace

void emit_body(const BodySetting& setting, std::span<const BodyAction> actions) {
  BodyEmitter emitter(setting, actions);
  for (const BodyAction& action : actions) emitter.emit(action);
}

}  // namespace gcn::emu::jit
