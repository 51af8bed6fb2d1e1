#include "emu/jit/opt/strided_version.hpp"

#include <algorithm>
#include <utility>

#include "emu/jit/x86/body_emitter.hpp"
#include "emu/jit/x86/loop_emitter.hpp"
#include "emu/jit/x86/octet_emitter.hpp"

namespace gcn::emu::jit {
namespace {

using Form = Node::Form;

}  // namespace

bool StridedVersion::add(LaneProgram& p, const Access& access, const ScalarDword& scalar_dword) {
  const AccessPlan& plan = access.plan;
  const Value zero = p.dwords(0);
  const Value high = access.high.value_or(zero);
  std::optional<StridePattern> pattern = analysis_.of(p, access.low);
  std::optional<StridePattern> high_pattern = analysis_.of(p, high);
  if (!pattern || !high_pattern || !high_pattern->is_same_in_octet()) return false;
  const auto is_aligned = [&](int32_t bytes) { return (bytes & plan.alignment) == 0; };
  if (!std::ranges::all_of(pattern->strides, is_aligned) || !is_aligned(plan.offset)) return false;
  pattern->guards.merge(high_pattern->guards);

  const LaneAddressing& addressing = plan.addressing;
  AddressNodes operands{{access.low, high}, {zero, zero}, scalar_dword(addressing.scalar_offset, 0)};
  const auto base = [&](unsigned dword) {
    return scalar_dword({.kind = ScalarSource::Kind::dword, .index = addressing.base}, dword);
  };
  if (addressing.base_bits != 0) operands.base = {base(0), base(1)};
  if (addressing.has_descriptor()) {
    for (const DescriptorTest& test : kLinearDescriptor) {
      const Value bits = p.bit_and(base(test.dword), p.dwords(test.bits));
      pattern->guards.insert({test.any_set ? p.equal(bits, zero) : bits, 0});
    }
  }

  const auto is_same = [&](const Address& other) {
    return other.operands == operands && other.addressing.form == addressing.form;
  };
  const size_t index = std::ranges::find_if(addresses_, is_same) - addresses_.begin();
  if (index == addresses_.size()) addresses_.push_back({operands, addressing, *pattern});
  Address& address = addresses_[index];
  address.pattern.guards.merge(pattern->guards);
  address.stores |= access.values.empty();
  address.alignment |= plan.alignment;
  address.begin = std::min(address.begin, plan.offset);
  address.end = std::max(address.end, plan.offset + static_cast<int32_t>(plan.extent));
  accesses_.emplace_back(access, index);
  return true;
}

class StridedVersion::Emitter {
 public:
  Emitter(const StridedVersion& version, const LaneProgram& program, const Output& output)
      : version_(version),
        out_(output),
        a_(output.assembler),
        source_(program),
        bases_(program.host()),
        lanes_(program.host()),
        failures_(output.storage.failures.emplace_back(GuardFailures{output.block})),
        next_slot_(output.first_free_slot) {}

  void emit(const ProgramResults& results) {
    for (const Address& address : version_.addresses_) test_bounds(address);
    vouch_for_counters(results);
    const ProgramResults lane_results = rewrite_lanes(results);
    const std::vector<NewStrides> made = keep_new_strides(results);
    emit_bases();
    emit_forget_strides(a_, results.real_vgprs());
    emit_record_strides(a_, made);
    for (size_t index = 0; index < starts_.size(); ++index) {
      const Address& address = version_.addresses_[index];
      if (address.addressing.form == AddressForm::data_share) continue;
      emit_prefetch_octets(a_, starts_[index], out_.storage.prefetches.emplace_back(), address.bytes_needed(),
                           address.stores);
    }
    if (!lane_results.roots().empty()) {
      emit_loop(
          a_, out_.constants, lanes_, lane_results,
          {next_slot_, lanes_.has_loads() ? out_.routines.leave : nullptr, false, &out_.unrolling_left});
    }
    for (const auto& [access, index] : version_.accesses_) {
      failures_.access_pcs.push_back(access.pc);
      if (access.values.empty()) emit_store(access, index);
    }
  }

 private:
  size_t keep_base(Value value) {
    const auto known =
        std::ranges::find_if(kept_, [value](const auto& base) { return base.second == value; });
    if (known != kept_.end()) return known->first;
    kept_[next_slot_] = value;
    return next_slot_++;
  }

  uint16_t number_of(const Strides& strides) {
    std::map<Strides, uint16_t>& numbers = out_.storage.strides;
    return numbers.try_emplace(strides, numbers.size()).first->second;
  }

  /// A VGPR that is rewritten with the strides that it had is mostly a pointer that a guest loop advances.
  /// Guarding its new value now spares the next pass the test of all its lanes.
  void vouch_for_counters(const ProgramResults& results) {
    for (const auto& [vgpr, value] : results.vgprs) {
      const Value input = source_.leaf(Form::vgpr, vgpr);
      std::optional<StridePattern> pattern = version_.analysis_.of(source_, value);
      if (pattern && guards_.contains({input, std::nullopt}) &&
          pattern->strides == version_.analysis_.of(source_, input).value().strides)
        guards_.merge(pattern->guards);
    }
  }

  /// The strides of a value that varies, if the guards made so far ensure them.
  std::optional<Strides> guarded_strides_of(Value value) const {
    if (source_[value].is_uniform) return std::nullopt;
    const std::optional<StridePattern> pattern = version_.analysis_.of(source_, value);
    if (!pattern || !std::ranges::includes(guards_, pattern->guards)) return std::nullopt;
    return pattern->strides;
  }

  std::vector<NewStrides> keep_new_strides(const ProgramResults& results) {
    std::vector<NewStrides> made;
    for (const auto& [vgpr, value] : results.vgprs) {
      const std::optional<Strides> strides = guarded_strides_of(value);
      if (strides && vgpr < KnownStrides::kWithBits)
        made.push_back({vgpr, number_of(*strides), keep_base(value)});
    }
    return made;
  }

  /// Adds the guards that an address is aligned and in bounds. The nodes go into the source program, from
  /// which `emit_bases` copies them.
  void test_bounds(Address address) {
    LaneProgram& p = source_;
    const LaneAddressing& addressing = address.addressing;
    const AddressNodes& operands = address.operands;
    const Value zero = p.dwords(0);
    const int32_t to_first = address.pattern.lowest() + address.begin;
    // If the lanes' dwords are the addresses as they stand, the bounds below rule out a wrap.
    const bool adds_nothing =
        operands.base.low == zero && operands.scalar_offset == zero && to_first == 0 && address.begin == 0;
    if (!adds_nothing && !addressing.wraps_as_dword())
      require_no_wrap(p, address.pattern, operands.lanes.low);
    guards_.merge(address.pattern.guards);
    const auto require_zero = [&](Value value) { guards_.insert({value, 0}); };
    const NodeMachine machine{p, operands};
    require_zero(p.bit_and(lane_address(machine, addressing, 0).low, p.dwords(address.alignment)));
    const DwordPair lowest = lane_address(machine, addressing, to_first);
    Value low = lowest.low;

    size_t memory_field = offsetof(Workspace, lds);
    Value starts = 0;
    if (addressing.form == AddressForm::data_share) {
      require_zero(lowest.high);
      const Value size = p.leaf(Form::workspace_dword, lds_size_field(addressing.limited_by_m0));
      starts = p.apply(Inst::kIdVpmaxsd, {p.subtract(size, p.dwords(address.bytes_needed() - 1)), zero});
    } else {
      const size_t buffer = out_.recent_buffers++;
      const auto remembered = [&](size_t field) {
        return p.leaf(Form::workspace_dword, recent_buffer_field(buffer, field));
      };
      low = p.subtract(low, remembered(offsetof(RecentBuffer, origin)));
      failures_.addresses.push_back({buffer, keep_base(lowest.high),
                                     keep_base(p.bit_and(low, p.bit_not(idle_octets(p)))),
                                     address.bytes_needed(), address.stores});
      require_zero(p.bit_xor(lowest.high, remembered(offsetof(RecentBuffer, high_dwords))));
      starts = remembered(offsetof(RecentBuffer, starts));
      memory_field = recent_buffer_field(buffer, offsetof(RecentBuffer, bytes));
    }
    require_zero(p.bit_not(p.less(low, starts, false)));
    starts_.push_back({keep_base(p.bit_and(low, p.bit_not(idle_octets(p)))), memory_field});
  }

  static Value idle_octets(LaneProgram& p) { return p.equal(p.leaf(Form::exec_octets), p.dwords(0)); }

  OctetPlaces places_of(const Access& access, size_t index) const {
    const Address& address = version_.addresses_[index];
    OctetPlaces places = address.pattern.strides;
    for (int32_t& place : places) place += access.plan.offset - address.begin - address.pattern.lowest();
    return places;
  }

  /// The same as `guarded_strides_of`, but nothing for a value that takes only one instruction anyway.
  std::optional<Strides> strides_worth_using(Value value) const {
    const auto is_in_memory = [&](Value input) { return source_[input].is_in_memory(); };
    return std::ranges::all_of(source_[value].inputs(), is_in_memory) ? std::nullopt
                                                                      : guarded_strides_of(value);
  }

  ProgramResults rewrite_lanes(ProgramResults results) {
    std::map<Value, std::pair<size_t, size_t>> loaded;
    for (size_t number = 0; number < version_.accesses_.size(); ++number) {
      const std::vector<Value>& values = version_.accesses_[number].first.values;
      for (size_t dword = 0; dword < values.size(); ++dword) loaded[values[dword]] = {number, dword};
    }
    std::erase_if(results.loads, [&](Value value) { return loaded.contains(value); });

    std::map<size_t, std::array<Value, 4>> lowered;
    const auto is_replaced = [&](Value value) {
      return loaded.contains(value) || strides_worth_using(value);
    };
    return lanes_.copy_from(source_, results, is_replaced, [&](Value value) {
      if (!loaded.contains(value)) {
        out_.storage.values.push_back({keep_base(value), strides_worth_using(value).value()});
        return lanes_.octet_node(Form::strided_value, &out_.storage.values.back());
      }
      const auto [number, dword] = loaded[value];
      const auto& [access, index] = version_.accesses_[number];
      if (!lowered.contains(number)) {
        lowered[number] =
            lower_strided_load(lanes_, access.plan, access.memory, access.values.size(),
                               {starts_[index], places_of(access, index)},
                               [&](const OctetRead& read) { return &out_.storage.reads.emplace_back(read); });
      }
      return lowered[number][dword];
    });
  }

  /// A mask of the octets that have no active lane or pass all guards. `emit_read_bases` tests the VGPRs.
  Value all_guards() {
    LaneProgram& p = source_;
    std::map<uint32_t, Value> highest_by_limit;
    for (const auto& [value, limit] : guards_) {
      if (!limit) continue;
      const auto [highest, is_first] = highest_by_limit.try_emplace(*limit, value);
      if (is_first) continue;
      highest->second = *limit == 0 ? p.bit_or(highest->second, value)
                                    : p.apply(Inst::kIdVpmaxud, {highest->second, value});
    }
    Value strays = p.dwords(0);
    for (const auto& [limit, highest] : highest_by_limit)
      strays = p.bit_or(strays, limit == 0 ? highest : p.less(p.dwords(limit), highest, false));
    for (const auto& [value, limit] : guards_) {
      if (limit || source_[value].form != Form::lane_mask) continue;
      const Value active = active_bits_of(p, source_[value].detail);
      strays = p.bit_or(strays, p.bit_and(p.bit_not(p.equal(active, p.leaf(Form::exec_octets))), active));
    }
    return p.bit_or(p.equal(strays, p.dwords(0)), idle_octets(p));
  }

  static Value active_bits_of(LaneProgram& p, size_t mask_slot) {
    return p.bit_and(p.leaf(Form::mask_octets, mask_slot), p.leaf(Form::exec_octets));
  }

  /// An input that no guard names cannot affect a base, though a node may read it. It becomes 0.
  Value base_of_input(Value input) {
    const Node& node = source_[input];
    if (!guards_.contains({input, std::nullopt})) return bases_.dwords(0);
    if (node.form == Form::lane_mask)
      return bases_.equal(active_bits_of(bases_, node.detail), bases_.leaf(Form::exec_octets));
    return bases_.leaf(Form::octet_bases, node.detail);
  }

  void emit_bases() {
    bool reads_vgprs = false;
    for (const auto& [value, limit] : guards_) {
      if (limit || source_[value].form != Form::vgpr) continue;
      const Strides strides = version_.analysis_.of(source_, value).value().strides;
      emit_read_bases(a_, out_.constants, out_.routines, source_[value].detail, strides, number_of(strides));
      reads_vgprs = true;
    }
    const auto is_input = [&](Value value) {
      const Form form = source_[value].form;
      return form == Form::vgpr ||
             (form >= Form::lane_mask && form <= Form::shortcut && !source_[value].is_uniform);
    };
    const ProgramResults wanted{.kept = kept_, .guard = all_guards()};
    const ProgramResults results = bases_.resolve_shortcuts(
        bases_.copy_from(source_, wanted, is_input, [&](Value input) { return base_of_input(input); }),
        false);

    const asmjit::Label missed = a_.newLabel();
    emit_body(a_, out_.constants, bases_, schedule_body(bases_, results), {true, next_slot_, missed});
    if (reads_vgprs) {
      a_.cmp(workspace_field(offsetof(Workspace, stray_input), sizeof(void*)), 0);
      a_.jne(missed);
    }
    out_.constants.emit_later(
        [&a = a_, missed, failures = &failures_, general_version = out_.general_version] {
          a.bind(missed);
          a.vzeroupper();
          a.mov(x86::rdi, failures);
          a.mov(x86::rsi, kWaveRegister);
          a.mov(x86::rdx, kWorkspaceRegister);
          a.call(&GuardFailures::count);
          a.jmp(general_version);
        });
  }

  void emit_store(const Access& access, size_t index) {
    const AccessPlan& plan = access.plan;
    const OctetStore& store =
        out_.storage.stores.emplace_back(plan.space, access.memory.bytes, places_of(access, index));
    for (unsigned k = 0; k < plan.repeats; ++k) {
      const int data = plan.data + static_cast<int>(k) * plan.data_stride;
      a_.mov(x86::rdi, workspace_field(starts_[index].memory_field, sizeof(void*)));
      a_.add(x86::rdi, store.lowest + plan.displacements[k]);
      a_.lea(x86::rsi, workspace_slot(starts_[index].slot, 0));
      a_.lea(x86::rdx, x86::ptr(kVgprRegister, data * static_cast<int>(sizeof(Lanes))));
      a_.mov(x86::rcx, scalar_register(isa::kExec, 2));
      a_.mov(x86::r8, &store);
      a_.call(store.run);
    }
  }

  const StridedVersion& version_;
  const Output& out_;
  x86::Assembler& a_;
  LaneProgram source_;
  LaneProgram bases_;
  LaneProgram lanes_;
  GuardFailures& failures_;
  size_t next_slot_;
  std::set<Guard> guards_;
  /// Nodes of the source, by the slot that their bases go to.
  std::map<unsigned, Value> kept_;

  /// By address.
  std::vector<OctetStarts> starts_;
};

void StridedVersion::emit(const LaneProgram& program, const ProgramResults& results,
                          const Output& output) const {
  Emitter(*this, program, output).emit(results);
}

}  // namespace gcn::emu::jit
