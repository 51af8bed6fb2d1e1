#include "emu/jit/x86/region_emitter.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "emu/jit/x86/exit_emitter.hpp"
#include "emu/jit/x86/loop_emitter.hpp"

namespace gcn::emu::jit {
namespace {

/// By node: the last position at which a scalar is read, or 0 if it never is. Each scalar node has two
/// positions, for its operands and its result, and so has each loop.
List<uint32_t> last_uses_of_scalars(const Region& region, const Schedule& schedule) {
  List<uint32_t> last_uses(region.size());
  uint32_t position = 0;
  for (const Stage& stage : schedule.stages) position += 2 * (stage.scalars.size() + 1);
  const auto use = [&](Value value) { last_uses[value] = std::max(last_uses[value], position); };
  const auto test = [&](Value condition) { std::ranges::for_each(operands_of_test(region, condition), use); };
  for (const Stage& stage : std::views::reverse(schedule.stages)) {
    for (const Value value : stage.lanes) {
      for (const Value operand : region[value].used()) {
        use(operand);
        if (is_cheap(region, region[operand])) std::ranges::for_each(region[operand].used(), use);
      }
    }
    if (region.outer_mask && !stage.lanes.empty()) use(*region.outer_mask);
    position -= 2;
    for (auto value = stage.scalars.rbegin(); value != stage.scalars.rend(); ++value, position -= 2) {
      const Node& node = region[*value];
      if (last_uses[*value] == 0 && !has_effect(node) && node.op != Op::call) continue;
      if (node.is_primitive() && operands_of_test(region, *value)[0] != *value) {
        test(*value);
        continue;
      }
      const size_t tested = node.op == Op::guard || node.op == Op::select ? 0
                            : node.op == Op::exit                         ? 1
                                                                          : node.operand_count;
      for (size_t k = 0; k < node.operand_count; ++k)
        k == tested ? test(node.operands[k]) : use(node.operands[k]);
    }
  }
  return last_uses;
}

class RegionEmitter {
 public:
  RegionEmitter(x86::Assembler& assembler, const Region& region, const Schedule& schedule,
                const Wiring& wiring, const EmitSetting& setting)
      : a_(assembler),
        code_(assembler),
        region_(region),
        schedule_(schedule),
        wiring_(wiring),
        setting_(setting),
        last_uses_(last_uses_of_scalars(region, schedule)),
        registers_(assembler, region, last_uses_),
        scalars_(assembler, region, registers_),
        homes_(region),
        idle_chunks_{region.outer_mask} {}

  void run() {
    if (wiring_.when_hot != nullptr) count_iterations();
    count_runs();
    uint32_t position = 0;
    for (; stage_ < schedule_.stages.size(); homes_.end_stage(stage_++)) {
      for (const Value value : schedule_.stages[stage_].scalars) {
        registers_.move_to(position += 2);
        emit_scalar(value);
      }
      registers_.move_to(position += 2);
      if (!schedule_.stages[stage_].lanes.empty()) emit_lanes(schedule_.stages[stage_]);
    }
    code_.finish();
  }

 private:
  void count_iterations() {
    const asmjit::Label is_hot = a_.newLabel();
    a_.mov(x86::rax, wiring_.when_hot);
    a_.dec(x86::qword_ptr(x86::rax, offsetof(Link, iterations_left)));
    a_.jz(is_hot);
    code_.emit_later([&a = a_, is_hot] {
      a.bind(is_hot);
      follow_link(a);
    });
  }

  void count_runs() {
    const auto is_costly = [](const Node& node) {
      return node.op == Op::guard && is_costly_to_test(Guess(node.detail));
    };
    if (std::ranges::none_of(region_.nodes, is_costly)) return;
    a_.mov(x86::rax, &wiring_.own->runs);
    a_.inc(x86::qword_ptr(x86::rax));
  }

  asmjit::Label way_out_for(GuessId guess) {
    const auto known = std::ranges::find(ways_out_, guess, &std::pair<GuessId, asmjit::Label>::first);
    if (known != ways_out_.end()) return known->second;
    const asmjit::Label label = ways_out_.emplace_back(guess, a_.newLabel()).second;
    code_.emit_later([this, label, guess] {
      a_.bind(label);
      a_.mov(x86::rax, wiring_.fallback);
      a_.mov(x86::word_ptr(x86::rax, offsetof(Link, failed)), std::bit_cast<int16_t>(guess));
      follow_link(a_);
    });
    return label;
  }

  void emit_scalar(Value value) {
    const Node& node = region_[value];
    switch (node.op) {
      case Op::guard:
        a_.j(x86::negateCond(scalars_.test(node.operands[0])),
             way_out_for({Guess(node.detail), node.instruction}));
        if (node.operand_count == 2 && last_uses_[value] != 0) registers_.define_as(value, node.operands[1]);
        return;
      case Op::locate: return locate(value);
      case Op::prefetch: return prefetch(node);
      case Op::call: return call(value);
      case Op::write_scalar: return write_scalar(node);
      case Op::write_sgpr:
        return write(node.operands[0],
                     ScalarRegisters::place_of_sgpr(node.detail, region_[node.operands[0]].type));
      case Op::write_base:
        return write(node.operands[0], LanesHome{false, uint32_t(node.detail)}.address().cloneResized(4));
      case Op::exit: return emit_exit(code_, region_, wiring_, registers_, scalars_);
      default: break;
    }
    if (last_uses_[value] != 0) node.op == Op::extract ? extract(value) : scalars_.emit(value);
  }

  void write(Value value, const x86::Mem& to) {
    asmjit::Operand source = registers_.anywhere(value);
    if (!source.isImm())
      source = to.size() == 1 ? registers_.in_register(value).r8() : registers_.in_register(value);
    registers_.save_from(to);
    a_.emit(Inst::kIdMov, to, source);
    // The region writes nothing twice, so this can serve as the value's home.
    if (region_[value].operand_count != 0) registers_.note_copy(value, to);
  }

  void write_scalar(const Node& node) {
    const auto& place = node.pointee<MemoryPlace>();
    const x86::Mem to = x86::ptr(registers_.in_register(node.operands[0]), place.displacement, place.bytes);
    const x86::Gp data = registers_.in_register(node.operands[1]);
    a_.mov(to, place.bytes == 1 ? x86::Gp(data.r8()) : place.bytes == 2 ? x86::Gp(data.r16()) : data);
  }

  x86::Mem address_of_lanes(Value lanes) {
    return home_of_lanes(region_, lanes, homes_, setting_.tables).address();
  }

  void extract(Value value) {
    const Node& node = region_[value];
    const asmjit::Operand lane = region_.constant(node.operands[1])
                                     ? registers_.anywhere(node.operands[1])
                                     : asmjit::Operand(registers_.in_register(node.operands[1]));
    const x86::Gp result = registers_.define_over(value, node.operands[1]);
    x86::Mem from = address_of_lanes(node.operands[0]).cloneResized(4);
    lane.isImm() ? from.addOffset(4 * lane.as<asmjit::Imm>().value())
                 : from.setIndex(lane.as<x86::Gp>().r64(), 2);
    a_.mov(result, from);
  }

  void locate(Value value) {
    const Node& node = region_[value];
    const asmjit::Label elsewhere = a_.newLabel(), found = a_.newLabel();
    const asmjit::Label way_out = way_out_for({node.pointee<RecentBuffer>().guess, node.instruction});
    const x86::Gp address = registers_.define_as(value, node.operands[0]);
    a_.mov(x86::rcx, node.detail);
    a_.sub(address, x86::qword_ptr(x86::rcx, offsetof(RecentBuffer, first)));
    a_.cmp(address, x86::qword_ptr(x86::rcx, offsetof(RecentBuffer, count)));
    a_.jae(elsewhere);
    a_.add(address, x86::qword_ptr(x86::rcx, offsetof(RecentBuffer, bytes)));
    a_.bind(found);
    code_.emit_later([this, elsewhere, found, way_out, address] {
      a_.bind(elsewhere);
      a_.mov(x86::rax, address);
      a_.call(workspace_field(offsetof(Workspace, find_buffer)));
      a_.mov(address, x86::rax);
      a_.test(address, address);
      a_.jnz(found);
      a_.jmp(way_out);
    });
  }

  void prefetch(const Node& node) {
    const auto& stream = node.pointee<Stream>();
    const x86::Gpq address = registers_.in_register(node.operands[0]).r64();
    if (node.operand_count == 1) {
      for (const int32_t line : stream.lines) a_.prefetcht1(x86::ptr(address, line));
      return;
    }
    a_.mov(x86::rax, stream.last_address.data());
    registers_.copy_to(x86::rcx, node.operands[1]);
    a_.lea(x86::rcx, x86::ptr(x86::rax, x86::rcx, 3));
    a_.mov(x86::rax, address);
    a_.sub(x86::rax, x86::qword_ptr(x86::rcx));
    a_.mov(x86::qword_ptr(x86::rcx), address);
    a_.lea(x86::rax, x86::ptr(address, x86::rax, stream.lead));
    for (const int32_t line : stream.lines) a_.prefetcht0(x86::ptr(x86::rax, line));
  }

  void pass_argument(Value value, const x86::Mem& to) {
    if (region_[value].varies) {
      a_.lea(x86::rax, address_of_lanes(value));
    } else if (const std::optional<x86::Gp> held = registers_.register_of(value)) {
      a_.mov(to, held->r64());
      return;
    } else {
      registers_.copy_to(x86::rax, value);
    }
    a_.mov(to, x86::rax);
  }

  void call(Value value) {
    const Node& node = region_[value];
    const auto& helper = node.pointee<HelperCall>();
    for (size_t k = 0; k < node.operand_count; ++k)
      pass_argument(node.operands[k], workspace_field(offsetof(Runtime, arguments) + k * sizeof(uint64_t)));
    std::array<std::optional<Value>, 4> parts;
    for (Value later = value + 1; later < region_.size() && region_[later].instruction == node.instruction;
         ++later) {
      if (region_[later].op == Op::part && region_[later].operands[0] == value)
        parts[region_[later].detail] = later;
    }
    for (size_t k = 0; k < helper.parts; ++k) {
      const LanesHome slot =
          homes_.take_slot(parts[k] ? std::max(schedule_.kept_until[*parts[k]], stage_) : stage_);
      if (parts[k]) homes_.set(*parts[k], {slot});
      a_.lea(x86::rax, slot.address());
      a_.mov(workspace_field(offsetof(Runtime, parts) + k * sizeof(void*)), x86::rax);
    }
    registers_.save_for_call();
    // Some helpers have SSE instructions, which stall for long while the upper halves are in use.
    a_.vzeroupper();
    a_.mov(x86::rdi, &helper);
    a_.mov(x86::rsi, kWorkspaceRegister);
    a_.call(x86::qword_ptr(x86::rdi, offsetof(HelperCall, function)));
    if (last_uses_[value] != 0 && node.type != Type::none) a_.mov(registers_.define(value), x86::rax);
    if (helper.writes_memory) float_mode_.reset();
  }

  void set_float_mode(uint32_t mode) {
    if (std::exchange(float_mode_, mode) == mode) return;
    const x86::Mem current = workspace_field(offsetof(Runtime, float_mode), sizeof mode);
    const asmjit::Label differs = a_.newLabel(), is_set = a_.newLabel();
    a_.cmp(current, mode);
    a_.jne(differs);
    a_.bind(is_set);
    code_.emit_later([this, differs, is_set, current, mode] {
      a_.bind(differs);
      a_.mov(current, mode);
      a_.vldmxcsr(current);
      a_.jmp(is_set);
    });
  }

  void emit_lanes(const Stage& stage) {
    if (stage.denormals != Denormals::any)
      set_float_mode(stage.denormals == Denormals::flush ? kFlushDenormals : kKeepDenormals);
    for (const Value value : stage.lanes) {
      if (region_[value].op == Op::write_vgpr)
        registers_.save_from(LanesHome{false, uint32_t(region_[value].detail)}.address().cloneResized(4));
    }
    LoopBody body = lower_stage(region_, schedule_, stage_, setting_.host, homes_, setting_.tables);
    emit_loop(code_, registers_, body, idle_chunks_, setting_.unrolling_left);
  }

  x86::Assembler& a_;
  CodeBuffer code_;
  const Region& region_;
  const Schedule& schedule_;
  const Wiring& wiring_;
  const EmitSetting& setting_;
  List<uint32_t> last_uses_;
  ScalarRegisters registers_;
  ScalarEmitter scalars_;
  LanesHomes homes_;
  IdleChunks idle_chunks_;
  uint16_t stage_ = 0;
  std::optional<uint32_t> float_mode_;
  List<std::pair<GuessId, asmjit::Label>> ways_out_;
};

}  // namespace

void emit_region(x86::Assembler& assembler, const Region& region, const Schedule& schedule,
                 const Wiring& wiring, const EmitSetting& setting) {
  RegionEmitter(assembler, region, schedule, wiring, setting).run();
}

}  // namespace gcn::emu::jit
