#include "emu/jit/x86/loop_body.hpp"

#include <algorithm>

#include "emu/jit/x86/vector_lowering.hpp"

namespace gcn::emu::jit {
namespace {

using Form = VectorNode::Form;
using Verb = BodyAction::Verb;

class StageLowering {
 public:
  StageLowering(const Region& region, const Schedule& schedule, uint16_t stage, LoopBody& body,
                LanesHomes& homes, Tables& tables)
      : region_(region),
        schedule_(schedule),
        stage_(stage),
        body_(body),
        p_(body.program),
        homes_(homes),
        tables_(tables),
        lowered_(region.size()) {}

  void run() {
    const Stage& stage = schedule_.stages[stage_];
    for (const Value value : stage.lanes) {
      // A read of memory comes only when it is needed, and then holds a register for less long.
      if (region_[value].op == Op::read_memory) reads_.push_back(value);
      if (region_[value].op != Op::read_memory) lower(value);
    }
    for (const Value value : stage.lanes) {
      if (schedule_.kept_until[value] > stage_) keep(value);
    }
  }

 private:
  void lower(Value value) {
    const Node& node = region_[value];
    if (node.op == Op::write_memory) return write(node);
    if (node.op == Op::write_vgpr)
      return store(of(node.operands[0]).first, {false, static_cast<uint32_t>(node.detail)});
    if (node.op != Op::collect) {
      if (!is_cheap(region_, node)) lowered_[value] = computed(node);
      return;
    }
    const Vector bools = of(node.operands[0]).first;
    const std::optional<Vector> inverse = p_.inverse_of(bools);
    body_.results.push_back({Verb::collect, 1, {inverse.value_or(bools)}, body_.masks.size()});
    body_.masks.emplace_back(value, inverse.has_value());
  }

  void store(Vector vector, LanesHome home) {
    body_.results.push_back({Verb::store, 1, {vector}, home.number()});
  }

  LanesHome home_for(Vector vector, uint16_t until_stage) {
    const auto has_it = [&](const BodyAction& action) {
      return action.verb == Verb::store && action.inputs[0] == vector &&
             !LanesHome::of(action.target).is_slot;
    };
    const auto in_vgpr = std::ranges::find_if(body_.results, has_it);
    if (in_vgpr != body_.results.end()) return LanesHome::of(in_vgpr->target);
    const LanesHome slot = homes_.take_slot(until_stage);
    store(vector, slot);
    return slot;
  }

  void keep(Value value) {
    VectorPair pair = of(value);
    const bool is_wide = region_[value].type == Type::qword, is_split = is_wide && p_.is_split(pair);
    if (is_split) pair = {p_.low_of(pair), p_.high_of(pair)};
    const uint16_t until = schedule_.kept_until[value];
    const LanesHome first = home_for(pair.first, until);
    homes_.set(value,
               {first, is_wide ? std::optional(home_for(pair.second, until)) : std::nullopt, is_split});
  }

  VectorPair of(Value value) {
    if (!lowered_[value]) lowered_[value] = fetched(value);
    return *lowered_[value];
  }

  Vector table(LanesHome home, bool is_mask = false) { return p_.leaf(Form::lanes, home.number(), is_mask); }

  VectorPair uniform(Value value) {
    const Node& node = region_[value];
    const bool is_bool = node.type == Type::boolean;
    if (node.op == Op::constant)
      return narrow(node.type == Type::qword ? p_.qwords(node.detail)
                                             : p_.dwords(uint32_t(is_bool ? 0 - node.detail : node.detail)));
    const Vector low = p_.leaf(Form::scalar, 2 * uint64_t{value}, is_bool);
    return node.type == Type::qword ? p_.join(low, p_.leaf(Form::scalar, 2 * uint64_t{value} + 1))
                                    : narrow(low);
  }

  VectorPair fetched(Value value) {
    const Node& node = region_[value];
    if (!node.varies) return uniform(value);
    if (node.op == Op::table) {
      const Vector lanes = table(tables_.home_of(node.pointee<Pattern>()));
      return node.type == Type::qword ? p_.join(lanes, p_.shift_right(lanes, p_.dwords(31), true))
                                      : narrow(lanes);
    }
    if (is_cheap(region_, node) || std::ranges::count(reads_, value) != 0) return computed(node);
    const LanesHomes::Home& home = homes_.of(value);
    const Vector first = p_.leaf(Form::lanes, home.first.number(), node.type == Type::boolean);
    if (!home.second) return narrow(first);
    const Vector second = p_.leaf(Form::lanes, home.second->number());
    return home.is_split ? p_.join(first, second) : VectorPair{first, second};
  }

  Vector constant_lanes(LaneMask bits) {
    return table(tables_.make([&](unsigned lane) { return has_lane(bits, lane) ? -1 : 0; }), true);
  }
  Vector lanes_of(Value mask) {
    const std::optional<uint64_t> bits = region_.constant(mask);
    return bits ? constant_lanes(*bits) : p_.leaf(Form::lane_mask, mask, true);
  }

  VectorPair computed(const Node& node) {
    switch (node.op) {
      case Op::spread: return of(node.operands[0]);
      case Op::expand: return narrow(lanes_of(node.operands[0]));
      case Op::permute: return narrow(permuted(node));
      case Op::read_memory: return narrow(read(node));
      case Op::gather: return gather(node);
      default: break;
    }
    std::array<VectorPair, 3> operands;
    for (size_t k = 0; k < operands.size(); ++k)
      operands[k] = of(node.operands[k < node.operand_count ? k : 0]);
    return lower_primitive(
        p_, node, region_[node.operands[0]].type, operands,
        schedule_.stages[stage_].denormals == Denormals::flush ? Flushing() : Flushing::of(region_, node));
  }

  /// Moves the `lanes` of a chunk within it, with the quickest instruction that can.
  Vector reordered(Vector chunk, const Pattern& route, LaneMask lanes) {
    uint32_t moved_bits = 0;
    for_each_lane(lanes,
                  [&](unsigned lane) { moved_bits |= (route.lanes[lane] ^ lane) % p_.host().lanes(); });
    if (moved_bits == 0) return chunk;
    const Vector indices = table(tables_.home_of(route));
    const auto [instruction, first, second] = moved_bits < 4 ? std::tuple(Inst::kIdVpermilps, chunk, indices)
                                                             : std::tuple(Inst::kIdVpermd, indices, chunk);
    return p_[chunk].is_mask ? p_.test(instruction, first, second) : p_.apply(instruction, {first, second});
  }

  /// Each chunk permutes the few chunks that its lanes come from, and blends those.
  Vector permuted(const Node& node) {
    const auto& route = node.pointee<Pattern>();
    if (route.stays_in_octets()) return reordered(of(node.operands[0]).first, route, kAllLanes);
    const LanesHome home = home_of_lanes(region_, node.operands[0], homes_, tables_);
    const unsigned size = p_.host().lanes();
    std::optional<Vector> result;
    for (LaneMask left = kAllLanes; left != 0;) {
      const auto source_of = [&](unsigned lane) {
        const LaneMask own = left & first_lanes(size) << lane / size * size;
        return own != 0 ? route.lanes[std::countr_zero(own)] / size : 0;
      };
      const Pattern& offsets =
          tables_.patterns().make([&](unsigned lane) { return source_of(lane) * p_.host().bytes(); });
      LaneMask served = 0;
      for_each_lane(left, [&](unsigned lane) {
        served |= route.lanes[lane] / size == source_of(lane) ? lane_bit(lane) : 0;
      });
      left &= ~served;
      body_.other_chunks.push_back({home, &offsets, tables_.home_of(offsets)});
      const Vector source =
          p_.leaf(Form::other_chunk, body_.other_chunks.size() - 1, node.type == Type::boolean);
      const Vector picked = reordered(source, route, served);
      result = result ? p_.select(constant_lanes(served), picked, *result) : picked;
    }
    return *result;
  }

  size_t pointer_for(Value pointer, const Pattern* pattern) {
    const auto is_same = [&](const LoopPointer& known) {
      return known.pointer == pointer && known.pattern == pattern;
    };
    const size_t index = std::ranges::find_if(body_.pointers, is_same) - body_.pointers.begin();
    if (index != body_.pointers.size()) return index;
    const auto scale = static_cast<unsigned>(pattern != nullptr ? (*pattern)[kOctetLanes] / 8 : 0);
    bool is_linear = (scale == 0 || std::has_single_bit(scale)) && scale <= 8;
    for (unsigned lane = 0; lane < kWaveSize && pattern != nullptr; lane += kOctetLanes)
      is_linear &= pattern->lanes[lane] == lane * scale;
    body_.pointers.push_back({pointer, pattern, is_linear ? std::optional(scale) : std::nullopt,
                              is_linear ? LanesHome() : tables_.home_of(*pattern)});
    return index;
  }

  VectorPair gather(const Node& node) {
    const auto& place = node.pointee<MemoryPlace>();
    const Node& indices = region_[node.operands[1]];
    const Pattern* pattern = indices.op == Op::table ? &indices.pointee<Pattern>() : nullptr;
    if (pattern != nullptr &&
        (place.index_shift != 0 || (*pattern)[0] != 0 || !pattern->repeats_every(p_.host().lanes())))
      pattern = nullptr;
    const auto gathered = [&](uint8_t lane_in_quad) {
      const Gather gather{{.pointer = pointer_for(node.operands[0], pattern),
                           .displacement = place.displacement,
                           .bytes = place.bytes,
                           .lane_in_quad = lane_in_quad},
                          place.index_shift,
                          place.may_be_consecutive};
      const size_t index = std::ranges::find(body_.gathers, gather) - body_.gathers.begin();
      if (index == body_.gathers.size()) body_.gathers.push_back(gather);
      return p_.gathered(index,
                         pattern == nullptr ? std::optional(of(node.operands[1]).first) : std::nullopt);
    };
    if (node.type != Type::qword) return narrow(gathered(0));
    const auto two_lanes_from = [&](uint8_t lane) {
      return place.bytes == 8 ? gathered(lane)
                              : qwords_of(gathered(lane), gathered(lane + 1), place.is_upper_qword);
    };
    return {two_lanes_from(0), two_lanes_from(2)};
  }

  /// In each 16 bytes: the lower qwords of both, or the upper ones.
  Vector qwords_of(Vector first, Vector second, bool are_upper) {
    return p_.apply(are_upper ? Inst::kIdVpunpckhqdq : Inst::kIdVpunpcklqdq, {first, second});
  }

  size_t place_of(const Node& node, const OctetShape& shape) {
    const auto& place = node.pointee<MemoryPlace>();
    const Pattern& pattern = *place.pattern;
    const size_t pointer = pointer_for(node.operands[0], &pattern);
    const bool is_broadcast = shape.kind == OctetShape::Kind::same;
    const bool is_whole =
        !p_.host().avx512 || pattern[kOctetLanes] == (is_broadcast ? 0 : int32_t(kOctetLanes * place.bytes));
    body_.places.push_back({pointer, place.displacement + shape.lowest, place.bytes, is_broadcast, is_whole});
    return body_.places.size() - 1;
  }

  /// For a window: the dword that each lane reads, or else the lane that each dword gets.
  Vector window_order(const Pattern& pattern, const OctetShape& shape, bool of_dwords) {
    uint64_t digits = 0;
    for (unsigned lane = 0; lane < kRowLanes; ++lane) {
      const unsigned dword =
          (pattern[lane % kOctetLanes] - shape.lowest) / 4 + lane / kOctetLanes * kOctetLanes;
      digits |= of_dwords ? uint64_t{lane} << 4 * dword : uint64_t{dword} << 4 * lane;
    }
    return p_.leaf(Form::digits, digits);
  }

  Vector read_quads(const Node& node, const OctetShape& shape) {
    const auto& place = node.pointee<MemoryPlace>();
    body_.places.push_back({.pointer = pointer_for(node.operands[0], place.pattern),
                            .displacement = place.displacement + shape.lowest,
                            .lane_in_quad = 0});
    const LanesHome picks = tables_.make([&](unsigned lane) {
      // vpshufb clears the bytes whose number has the top bit set.
      const auto first = static_cast<uint32_t>((*place.pattern)[lane % kQuadLanes] - shape.lowest);
      return 0x80800000 | first | (place.bytes == 2 ? first + 1 : 0x80) << 8;
    });
    return p_.apply(Inst::kIdVpshufb, {p_.leaf(Form::octets, body_.places.size() - 1), table(picks)});
  }

  Vector read(const Node& node) {
    const auto& place = node.pointee<MemoryPlace>();
    const OctetShape shape = OctetShape::of(*place.pattern, place.bytes);
    if (shape.kind == OctetShape::Kind::quads) return read_quads(node, shape);
    const size_t index = place_of(node, shape);
    const ChunkPlace& chunk = body_.places[index];
    const Vector loaded = p_.leaf(
        chunk.is_whole && !chunk.is_broadcast && chunk.bytes == 4 ? Form::chunk : Form::octets, index);
    if (shape.kind == OctetShape::Kind::window)
      return p_.apply(Inst::kIdVpermd, {window_order(*place.pattern, shape, false), loaded});
    return chunk.is_broadcast ? p_.shift_right(loaded, p_.dwords(32 - 8 * place.bytes), false) : loaded;
  }

  void write_wide(const Node& node) {
    const auto& place = node.pointee<MemoryPlace>();
    const size_t pointer = pointer_for(node.operands[0], place.pattern);
    const auto half = [&](size_t operand, unsigned lane) {
      const VectorPair pair = of(node.operands[operand]);
      return lane < 2 ? pair.first : pair.second;
    };
    for (uint8_t lane = 0; lane < kQuadLanes; lane += 16 / place.bytes) {
      const Vector data =
          place.bytes == 8 ? half(1, lane) : qwords_of(half(1, lane), half(3, lane), lane % 2 != 0);
      body_.results.push_back({Verb::write, 1, {data}, body_.places.size()});
      body_.places.push_back({.pointer = pointer,
                              .displacement = place.displacement,
                              .bytes = place.bytes,
                              .lane_in_quad = lane});
    }
  }

  void write(const Node& node) {
    const auto& place = node.pointee<MemoryPlace>();
    if (place.bytes > 4) return write_wide(node);
    const OctetShape shape = OctetShape::of(*place.pattern, place.bytes);
    const auto in_order = [&](Vector lanes) {
      if (shape.kind != OctetShape::Kind::window) return lanes;
      return p_.apply(Inst::kIdVpermd, {window_order(*place.pattern, shape, true), lanes});
    };
    BodyAction action{Verb::write, 1, {in_order(of(node.operands[1]).first)}, place_of(node, shape)};
    if (place.bytes < 4 && !p_.host().avx512) {
      // Each half of the register gets its four bytes or words to its start.
      const Vector picked = p_.qwords(place.bytes == 1 ? 0x0c080400 : 0x0d0c0908'05040100);
      action.inputs[0] = p_.apply(Inst::kIdVpshufb, {action.inputs[0], picked});
    }
    if (!region_.is_all_ones(node.operands[2]))
      action.inputs[action.input_count++] = in_order(lanes_of(node.operands[2]));
    body_.results.push_back(action);
  }

  const Region& region_;
  const Schedule& schedule_;
  uint16_t stage_;
  LoopBody& body_;
  VectorProgram& p_;
  LanesHomes& homes_;
  Tables& tables_;
  List<std::optional<VectorPair>> lowered_;
  List<Value> reads_;
};

}  // namespace

LanesHomes::LanesHomes(const Region& region) : homes_(region.size()) {
  for (Value value = 0; value < region.size(); ++value) {
    if (region[value].op == Op::read_vgpr) set(value, {{false, static_cast<uint32_t>(region[value].detail)}});
  }
}

LanesHome LanesHomes::take_slot(uint16_t until_stage) {
  const size_t index = std::ranges::find(slots_, std::optional<uint16_t>()) - slots_.begin();
  if (index == slots_.size()) slots_.emplace_back();
  if (index >= Workspace::kFirstTable) throw std::logic_error("a region needs more slots than the JIT has");
  slots_[index] = until_stage;
  return {true, static_cast<uint32_t>(index)};
}

void LanesHomes::end_stage(uint16_t stage) {
  for (std::optional<uint16_t>& until : slots_) {
    if (until <= stage) until.reset();
  }
}

LanesHome home_of_lanes(const Region& region, Value value, const LanesHomes& homes, Tables& tables) {
  const Node& node = region[value];
  return node.op == Op::table ? tables.home_of(node.pointee<Pattern>()) : homes.of(value).first;
}

LoopBody lower_stage(const Region& region, const Schedule& schedule, uint16_t stage, HostVectors host,
                     LanesHomes& homes, Tables& tables) {
  LoopBody body{VectorProgram(host)};
  StageLowering(region, schedule, stage, body, homes, tables).run();
  return body;
}

}  // namespace gcn::emu::jit
