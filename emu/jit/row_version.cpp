#include "emu/jit/row_version.hpp"

#include <algorithm>
#include <utility>

#include "emu/jit/chunk_body.hpp"
#include "emu/jit/chunk_loop.hpp"
#include "emu/jit/row_emitter.hpp"

namespace gcn::emu::jit {
namespace {

using Form = ChunkNode::Form;

}  // namespace

bool RowVersion::add(ChunkProgram& p, const Access& access, const ScalarDword& scalar_dword) {
  const Transfer& transfer = access.transfer;
  const Chunk zero = p.dwords(0);
  const Chunk high = access.high.value_or(zero);
  std::optional<RowShape> shape = shapes_.of(p, access.low);
  std::optional<RowShape> high_shape = shapes_.of(p, high);
  if (!shape || !high_shape || !high_shape->is_flat()) return false;
  const auto is_aligned = [&](int32_t bytes) { return (bytes & transfer.alignment) == 0; };
  if (!std::ranges::all_of(shape->steps, is_aligned) || !is_aligned(transfer.offset)) return false;
  shape->conditions.merge(high_shape->conditions);

  const LaneAddressing& addressing = transfer.addressing;
  AddressNodes operands{{access.low, high}, {zero, zero}, scalar_dword(addressing.scalar_offset, 0)};
  const auto base = [&](unsigned dword) {
    return scalar_dword({.kind = ScalarSource::Kind::dword, .index = addressing.base}, dword);
  };
  if (addressing.base_bits != 0) operands.base = {base(0), base(1)};
  if (addressing.has_descriptor()) {
    for (const DescriptorTest& test : kLinearDescriptor) {
      const Chunk bits = p.bit_and(base(test.dword), p.dwords(test.bits));
      shape->conditions.insert({test.any_set ? p.equal(bits, zero) : bits, 0});
    }
  }

  const auto is_same = [&](const Address& other) {
    return other.operands == operands && other.addressing.form == addressing.form;
  };
  const size_t index = std::ranges::find_if(addresses_, is_same) - addresses_.begin();
  if (index == addresses_.size()) addresses_.push_back({operands, addressing, *shape});
  Address& address = addresses_[index];
  address.shape.conditions.merge(shape->conditions);
  address.stores |= access.values.empty();
  address.alignment |= transfer.alignment;
  address.begin = std::min(address.begin, transfer.offset);
  address.end = std::max(address.end, transfer.offset + static_cast<int32_t>(transfer.extent));
  accesses_.emplace_back(access, index);
  return true;
}

class RowVersion::Emitter {
 public:
  Emitter(const RowVersion& version, const ChunkProgram& program, const Output& output)
      : version_(version),
        out_(output),
        a_(output.assembler),
        source_(program),
        leads_(program.host()),
        lanes_(program.host()),
        misses_(output.storage.misses.emplace_back(RowMisses{output.block})),
        next_slot_(output.first_free_slot) {}

  void emit(const ChunkResults& results) {
    for (const Address& address : version_.addresses_) test_bounds(address);
    vouch_for_counters(results);
    const ChunkResults lane_results = rewrite_lanes(results);
    const std::vector<MadeRows> made = keep_made_rows(results);
    emit_leads();
    emit_forgetting_of_rows(a_, results.real_vgprs());
    emit_noting_of_rows(a_, made);
    for (size_t index = 0; index < starts_.size(); ++index) {
      const Address& address = version_.addresses_[index];
      if (address.addressing.form == AddressForm::data_share) continue;
      emit_prefetching_of_rows(a_, starts_[index], out_.storage.prefetches.emplace_back(),
                               address.bytes_needed(), address.stores);
    }
    if (!lane_results.roots().empty()) {
      emit_chunk_loop(
          a_, out_.constants, lanes_, lane_results,
          {next_slot_, lanes_.has_loads() ? out_.routines.leave : nullptr, false, &out_.unrolling_left});
    }
    for (const auto& [access, index] : version_.accesses_) {
      misses_.access_pcs.push_back(access.pc);
      if (access.values.empty()) emit_store(access, index);
    }
  }

 private:
  size_t keep_lead(Chunk value) {
    const auto known =
        std::ranges::find_if(kept_, [value](const auto& lead) { return lead.second == value; });
    if (known != kept_.end()) return known->first;
    kept_[next_slot_] = value;
    return next_slot_++;
  }

  uint16_t number_of(const RowSteps& steps) {
    std::map<RowSteps, uint16_t>& numbers = out_.storage.steps;
    return numbers.try_emplace(steps, numbers.size()).first->second;
  }

  /// An input that is written with the steps that it had is mostly a pointer, which a loop moves on.
  void vouch_for_counters(const ChunkResults& results) {
    for (const auto& [vgpr, value] : results.vgprs) {
      const Chunk input = source_.leaf(Form::vgpr, vgpr);
      std::optional<RowShape> shape = version_.shapes_.of(source_, value);
      if (shape && conditions_.contains({input, std::nullopt}) &&
          shape->steps == version_.shapes_.of(source_, input).value().steps)
        conditions_.merge(shape->conditions);
    }
  }

  /// The steps of a value that varies, if the tests vouch for them.
  std::optional<RowSteps> sure_steps_of(Chunk value) const {
    if (source_[value].is_uniform) return std::nullopt;
    const std::optional<RowShape> shape = version_.shapes_.of(source_, value);
    if (!shape || !std::ranges::includes(conditions_, shape->conditions)) return std::nullopt;
    return shape->steps;
  }

  std::vector<MadeRows> keep_made_rows(const ChunkResults& results) {
    std::vector<MadeRows> made;
    for (const auto& [vgpr, value] : results.vgprs) {
      const std::optional<RowSteps> steps = sure_steps_of(value);
      if (steps && vgpr < KnownRows::kWithBits) made.push_back({vgpr, number_of(*steps), keep_lead(value)});
    }
    return made;
  }

  /// Works on the source program. Its nodes are taken over as leads afterwards.
  void test_bounds(Address address) {
    ChunkProgram& p = source_;
    const LaneAddressing& addressing = address.addressing;
    const AddressNodes& operands = address.operands;
    const Chunk zero = p.dwords(0);
    const int32_t to_first = address.shape.lowest() + address.begin;
    // If the lanes' dwords are the addresses as they stand, the bounds below rule out a wrap.
    const bool adds_nothing =
        operands.base.low == zero && operands.scalar_offset == zero && to_first == 0 && address.begin == 0;
    if (!adds_nothing && !addressing.wraps_as_dword()) require_no_wrap(p, address.shape, operands.lanes.low);
    conditions_.merge(address.shape.conditions);
    const auto require_zero = [&](Chunk value) { conditions_.insert({value, 0}); };
    const NodeMachine machine{p, operands};
    require_zero(p.bit_and(lane_address(machine, addressing, 0).low, p.dwords(address.alignment)));
    const DwordPair lowest = lane_address(machine, addressing, to_first);
    Chunk low = lowest.low;

    size_t base_field = offsetof(Frame, lds);
    Chunk starts = 0;
    if (addressing.form == AddressForm::data_share) {
      require_zero(lowest.high);
      const Chunk size = p.leaf(Form::frame_dword, lds_size_field(addressing.limited_by_m0));
      starts = p.apply(Inst::kIdVpmaxsd, {p.subtract(size, p.dwords(address.bytes_needed() - 1)), zero});
    } else {
      const size_t buffer = out_.recent_buffers++;
      const auto remembered = [&](size_t field) {
        return p.leaf(Form::frame_dword, recent_buffer_field(buffer, field));
      };
      low = p.subtract(low, remembered(offsetof(RecentBuffer, origin)));
      misses_.addresses.push_back({buffer, keep_lead(lowest.high),
                                   keep_lead(p.bit_and(low, p.bit_not(idle_rows(p)))), address.bytes_needed(),
                                   address.stores});
      require_zero(p.bit_xor(lowest.high, remembered(offsetof(RecentBuffer, high_dwords))));
      starts = remembered(offsetof(RecentBuffer, starts));
      base_field = recent_buffer_field(buffer, offsetof(RecentBuffer, bytes));
    }
    require_zero(p.bit_not(p.less(low, starts, false)));
    starts_.push_back({keep_lead(p.bit_and(low, p.bit_not(idle_rows(p)))), base_field});
  }

  static Chunk idle_rows(ChunkProgram& p) { return p.equal(p.leaf(Form::exec_rows), p.dwords(0)); }

  RowPlaces places_of(const Access& access, size_t index) const {
    const Address& address = version_.addresses_[index];
    RowPlaces places = address.shape.steps;
    for (int32_t& place : places) place += access.transfer.offset - address.begin - address.shape.lowest();
    return places;
  }

  /// Not for a value that takes only one instruction anyway.
  std::optional<RowSteps> steps_worth_using(Chunk value) const {
    const auto is_in_memory = [&](Chunk input) { return source_[input].is_in_memory(); };
    return std::ranges::all_of(source_[value].inputs(), is_in_memory) ? std::nullopt : sure_steps_of(value);
  }

  ChunkResults rewrite_lanes(ChunkResults results) {
    std::map<Chunk, std::pair<size_t, size_t>> loaded;
    for (size_t number = 0; number < version_.accesses_.size(); ++number) {
      const std::vector<Chunk>& values = version_.accesses_[number].first.values;
      for (size_t dword = 0; dword < values.size(); ++dword) loaded[values[dword]] = {number, dword};
    }
    std::erase_if(results.loads, [&](Chunk value) { return loaded.contains(value); });

    std::map<size_t, std::array<Chunk, 4>> lowered;
    const auto is_replaced = [&](Chunk value) { return loaded.contains(value) || steps_worth_using(value); };
    return lanes_.take_over(source_, results, is_replaced, [&](Chunk value) {
      if (!loaded.contains(value)) {
        out_.storage.values.push_back({keep_lead(value), steps_worth_using(value).value()});
        return lanes_.row_node(Form::row_value, &out_.storage.values.back());
      }
      const auto [number, dword] = loaded[value];
      const auto& [access, index] = version_.accesses_[number];
      if (!lowered.contains(number)) {
        lowered[number] =
            lower_row_load(lanes_, access.transfer, access.memory, access.values.size(),
                           {starts_[index], places_of(access, index)},
                           [&](const RowRead& read) { return &out_.storage.reads.emplace_back(read); });
      }
      return lowered[number][dword];
    });
  }

  /// Set in the rows that are idle, or meet every condition that has a limit.
  Chunk all_conditions() {
    ChunkProgram& p = source_;
    std::map<uint32_t, Chunk> highest_by_limit;
    for (const auto& [value, limit] : conditions_) {
      if (!limit) continue;
      const auto [highest, is_first] = highest_by_limit.try_emplace(*limit, value);
      if (is_first) continue;
      highest->second = *limit == 0 ? p.bit_or(highest->second, value)
                                    : p.apply(Inst::kIdVpmaxud, {highest->second, value});
    }
    Chunk strays = p.dwords(0);
    for (const auto& [limit, highest] : highest_by_limit)
      strays = p.bit_or(strays, limit == 0 ? highest : p.less(p.dwords(limit), highest, false));
    for (const auto& [value, limit] : conditions_) {
      if (limit || source_[value].form != Form::lane_mask) continue;
      const Chunk active = active_bits_of(p, source_[value].detail);
      strays = p.bit_or(strays, p.bit_and(p.bit_not(p.equal(active, p.leaf(Form::exec_rows))), active));
    }
    return p.bit_or(p.equal(strays, p.dwords(0)), idle_rows(p));
  }

  static Chunk active_bits_of(ChunkProgram& p, size_t mask_slot) {
    return p.bit_and(p.leaf(Form::mask_rows, mask_slot), p.leaf(Form::exec_rows));
  }

  /// What no condition names has no bearing on a lead, though a node may read it.
  Chunk lead_of_input(Chunk input) {
    const ChunkNode& node = source_[input];
    if (!conditions_.contains({input, std::nullopt})) return leads_.dwords(0);
    if (node.form == Form::lane_mask)
      return leads_.equal(active_bits_of(leads_, node.detail), leads_.leaf(Form::exec_rows));
    return leads_.leaf(Form::leads, node.detail);
  }

  void emit_leads() {
    bool reads_vgprs = false;
    for (const auto& [value, limit] : conditions_) {
      if (limit || source_[value].form != Form::vgpr) continue;
      const RowSteps steps = version_.shapes_.of(source_, value).value().steps;
      emit_reading_of_leads(a_, out_.constants, out_.routines, source_[value].detail, steps,
                            number_of(steps));
      reads_vgprs = true;
    }
    const auto is_input = [&](Chunk value) {
      const Form form = source_[value].form;
      return form == Form::vgpr ||
             (form >= Form::lane_mask && form <= Form::shortcut && !source_[value].is_uniform);
    };
    const ChunkResults wanted{.kept = kept_, .guard = all_conditions()};
    const ChunkResults results = leads_.resolve_shortcuts(
        leads_.take_over(source_, wanted, is_input, [&](Chunk input) { return lead_of_input(input); }),
        false);

    const asmjit::Label missed = a_.newLabel();
    emit_chunk_body(a_, out_.constants, leads_, schedule_body(leads_, results), {true, next_slot_, missed});
    if (reads_vgprs) {
      a_.cmp(frame_field(offsetof(Frame, stray_input), sizeof(void*)), 0);
      a_.jne(missed);
    }
    out_.constants.emit_later([&a = a_, missed, misses = &misses_, general_version = out_.general_version] {
      a.bind(missed);
      a.vzeroupper();
      a.mov(x86::rdi, misses);
      a.mov(x86::rsi, kWaveRegister);
      a.mov(x86::rdx, kFrameRegister);
      a.call(&RowMisses::count);
      a.jmp(general_version);
    });
  }

  void emit_store(const Access& access, size_t index) {
    const Transfer& transfer = access.transfer;
    const RowStore& store =
        out_.storage.stores.emplace_back(transfer.space, access.memory.bytes, places_of(access, index));
    for (unsigned k = 0; k < transfer.repeats; ++k) {
      const int data = transfer.data + static_cast<int>(k) * transfer.data_step;
      a_.mov(x86::rdi, frame_field(starts_[index].base_field, sizeof(void*)));
      a_.add(x86::rdi, store.lowest + transfer.displacements[k]);
      a_.lea(x86::rsi, frame_slot(starts_[index].slot, 0));
      a_.lea(x86::rdx, x86::ptr(kVgprRegister, data * static_cast<int>(sizeof(Lanes))));
      a_.mov(x86::rcx, scalar_register(isa::kExec, 2));
      a_.mov(x86::r8, &store);
      a_.call(store.run);
    }
  }

  const RowVersion& version_;
  const Output& out_;
  x86::Assembler& a_;
  ChunkProgram source_;
  ChunkProgram leads_;
  ChunkProgram lanes_;
  RowMisses& misses_;
  size_t next_slot_;
  std::set<RowCondition> conditions_;
  /// Nodes of the source, by the slot that their leads go to.
  std::map<unsigned, Chunk> kept_;

  /// By address.
  std::vector<RowStarts> starts_;
};

void RowVersion::emit(const ChunkProgram& program, const ChunkResults& results, const Output& output) const {
  Emitter(*this, program, output).emit(results);
}

}  // namespace gcn::emu::jit
