// Loads, stores and atomics: those that are direct (see LaneAddressing), to LDS, buffers and private memory.
#include <algorithm>

#include "emu/jit/frontend/translation.hpp"
#include "emu/semantics/memory/operands.hpp"

namespace gcn::emu::jit {
namespace {

/// The machine for `lane_address` that builds nodes. It computes in the width at which the address wraps. A
/// sum that wraps at 48 bits is left wider, and so lies in no buffer if it has wrapped.
struct NodeMachine {
  Translation& t;
  Type type;
  /// Compilers put a negative offset in the base of a descriptor for addr64.
  bool base_is_signed = false;

  Value constant(int64_t number) const { return t.ir.constant(type, number); }
  Value scalar(const ScalarSource& source) const {
    return t.ir.as_type(t.ir.as_type(t.registers.read(source), Type::dword), type);
  }
  Value sgprs(unsigned first, unsigned bits) const {
    if (bits == 32) return t.ir.as_type(t.registers.scalar(first), type);
    return t.ir.shift_right(t.ir.shift_left(t.registers.pair(first), 64 - bits), 64 - bits, base_is_signed);
  }
  Value vgprs(unsigned first, unsigned count) const {
    if (count == 0) return constant(0);
    const Value low = t.registers.vgpr(first);
    return count == 1 ? t.ir.as_type(low, type) : t.ir.join(low, t.registers.vgpr(first + 1));
  }
  Value add(Value a, Value b) const { return t.ir.add(a, b); }
  static Value low_bits(Value value, unsigned /*count*/) { return value; }
};

class AccessTranslator {
 public:
  AccessTranslator(Translation& t, const isa::Instruction& instruction)
      : t_(t),
        ir_(t.ir),
        instruction_(instruction),
        memory_(isa::operation(instruction.op).memory),
        addressing_(addressing_of(instruction, t.job.settings)) {}

  Outcome run() {
    if (!addressing_.is_direct) return Outcome::needs_step;
    shape_ = shape_of(instruction_, t_.job.settings);
    describe_access();
    if (!t_.may_guess(guess())) return Outcome::needs_step;
    if (access_.space == Space::scratch && shape_.kind == AccessKind::atomic) return Outcome::needs_step;
    exec_ = shape_.scalar ? ir_.qword(kAllLanes) : t_.registers.exec();
    for (unsigned part = 0; part < addressing_.parts; ++part) addresses_[part] = address_of(part);
    range_ = range();
    if (shape_.kind == AccessKind::load && must_wait_for_stores()) return Outcome::must_be_first;
    if (may_wait_for_flag() && t_.has_loaded_from_buffer) return Outcome::must_be_first;
    if (addressing_.has_descriptor() && access_.space == Space::global) guard_linear_descriptor();
    return shape_.kind == AccessKind::load ? load() : store();
  }

 private:
  Guess guess() const { return shape_.scalar ? Guess::scalar_in_range : Guess::active_in_range; }

  /// Other threads may rely on its order among the loads, which a region does not keep.
  bool may_wait_for_flag() const {
    return shape_.coherent && shape_.kind == AccessKind::load && access_.space == Space::global;
  }

  /// The descriptor that the sample wave has decides. Code for the wrong kind fails its guards.
  bool has_scratch_descriptor() {
    std::array<uint32_t, 4> words{};
    for (unsigned k = 0; k < words.size(); ++k)
      words[k] = static_cast<uint32_t>(t_.sample.of(t_.registers.scalar(addressing_.base + k)).value_or(0));
    return addressing_.scratch_descriptor.match(words.data());
  }

  void describe_access() {
    const isa::Target& target = t_.job.settings.target;
    access_ = {
        .bytes = shape_.bytes,
        .misalignment = static_cast<uint8_t>(addressing_.alignment - 1),
        .is_scalar = shape_.scalar,
        .has_apertures = isa::operation(instruction_.op).family == isa::Encoding::flat && !shape_.coherent,
        .apertures = apertures_of(target),
        .has_descriptor = addressing_.has_descriptor(),
        .descriptor = addressing_.scratch_descriptor,
        .shape = shape_,
        .mode = t_.mode};
    if (addressing_.form == AddressForm::data_share) access_.space = Space::lds;
    if (addressing_.form == AddressForm::private_segment ||
        (addressing_.form == AddressForm::buffer && has_scratch_descriptor()))
      access_.space = Space::scratch;
    if (access_.space == Space::global) access_.stores_before = t_.stores_to_buffers;
  }

  bool is_raw_buffer() const {
    return addressing_.form == AddressForm::buffer && access_.space == Space::global;
  }

  Value address_of(unsigned part) {
    const NodeMachine own{t_, addressing_.wraps_as_dword() ? Type::dword : Type::qword, true};
    const Value address = lane_address(own, addressing_, addressing_.offsets[part]);
    const NodeMachine wide{t_, Type::qword};
    return is_raw_buffer() ? ir_.add(ir_.extend(address), scalar_part(wide, addressing_)) : address;
  }

  /// Where the bytes end that no limit or descriptor drops. For private memory, its frame.
  Value range() {
    GuestRegisters& registers = t_.registers;
    const NodeMachine wide{t_, Type::qword};
    if (access_.space == Space::lds) {
      const Value size = ir_.make(Op::lds_size, Type::qword, {});
      if (!addressing_.limited_by_m0) return size;
      return ir_.min(size, ir_.extend(ir_.masked(registers.scalar(isa::kM0), kM0LdsLimitBits)));
    }
    if (is_raw_buffer())
      return ir_.add(wide.sgprs(addressing_.base, kDescriptorAddressBits),
                     ir_.extend(registers.scalar(addressing_.base + 2)));
    if (access_.space == Space::global) return ir_.qword(UINT64_MAX);
    if (!access_.has_descriptor)
      return ir_.make(Op::frame, Type::qword,
                      {registers.pair(isa::kFlatScratch), ir_.qword(0), ir_.dword(0)});
    return ir_.make(Op::frame, Type::qword,
                    {registers.pair(addressing_.base), registers.pair(addressing_.base + 2),
                     ir_.low(wide.scalar(addressing_.scalar_offset))});
  }

  void guard_linear_descriptor() {
    for (const DescriptorTest& test : kLinearDescriptor) {
      const Value none =
          ir_.is_zero(ir_.masked(t_.registers.scalar(addressing_.base + test.dword), test.bits));
      ir_.guard(guess(), test.any_set ? ir_.bit_not(none) : none);
    }
  }

  bool is_private_dwords() const {
    return access_.space == Space::scratch && access_.bytes % 4 == 0 && !ir_.varies(addresses_[0]);
  }

  Sum split_address() const { return as_sum(ir_.region(), addresses_[0]).value_or(Sum()); }

  /// A region makes all its loads before its first store. Only an unrolled loop or a sweep is worth a test
  /// that this makes no difference.
  bool must_wait_for_stores() {
    const auto has_stored = [this](Space space) { return t_.has_stored[static_cast<size_t>(space)]; };
    const bool is_repeated = t_.job.unrolling.iterations > 1 || t_.job.context.sweep != nullptr;
    const bool may_pass = is_repeated && !t_.job.distrust.has(Guess::apart) &&
                          access_.space == Space::global && !shape_.coherent && !t_.has_ordered_store;
    // That test holds only for accesses that lie in buffers, even if they are flat.
    if (has_stored(access_.space)) return !may_pass;
    if (access_.has_apertures && has_stored(Space::lds)) return true;
    if (access_.space != Space::scratch) return false;
    const Sum address = split_address();
    return std::ranges::any_of(t_.private_dwords, [&](const Translation::PrivateDword& stored) {
      return !is_private_dwords() || stored.frame != range_ || stored.root != address.root ||
             (stored.offset - address.offset) % 4 != 0;
    });
  }

  Value with_earlier_stores(Value loaded, unsigned dword) {
    const int64_t offset = split_address().offset + 4 * int64_t{dword};
    for (const Translation::PrivateDword& stored : t_.private_dwords) {
      if (stored.offset != offset) continue;
      loaded = ir_.is_subset(exec_, stored.lanes) ? stored.data
                                                  : ir_.select(ir_.expand(stored.lanes), stored.data, loaded);
    }
    return loaded;
  }

  Value add_access(Op op, unsigned part, std::span<const Value> data) {
    Node node{.op = op,
              .operand_count = static_cast<uint8_t>(3 + data.size()),
              .operands = {addresses_[part], exec_, range_},
              .detail = detail_of(&t_.job.details.accesses.emplace_back(access_))};
    std::ranges::copy(data, node.operands.begin() + 3);
    return ir_.add_node(node);
  }

  /// As Delivery does.
  Value delivered(Value loaded) {
    const unsigned unused = 32 - 8 * access_.element_bytes();
    loaded = ir_.shift_right(ir_.shift_left(loaded, unused), unused, memory_.is_signed);
    if (memory_.half == isa::Half::none) return loaded;
    const uint32_t written = bits_written_by_load(memory_, t_.job.settings);
    return ir_.bit_or(ir_.shift_left(ir_.masked(loaded, 0xffff), 8 * shape_.destination.offset),
                      ir_.masked(t_.registers.vgpr(instruction_.dst.index), ~written));
  }

  Outcome load() {
    unsigned destination = instruction_.dst.index;
    for (unsigned part = 0; part < addressing_.parts; ++part) {
      const Value loaded = add_access(Op::load, part, {});
      for (unsigned k = 0; k < access_.dwords(); ++k, ++destination) {
        const Value dword = ir_.make(Op::part, Type::dword, {loaded}, k, !shape_.scalar);
        if (shape_.scalar) t_.registers.set_scalar(destination, dword);
        if (!shape_.scalar)
          t_.set_vgpr(destination, is_private_dwords() ? with_earlier_stores(dword, k) : delivered(dword));
      }
    }
    t_.has_loaded_from_buffer |= access_.space == Space::global && !shape_.scalar;
    if (!may_wait_for_flag()) return Outcome::done;
    ir_.guard(guess(), ir_.bit_not(ir_.is_zero(exec_)));
    ir_.region().exit.may_spin = true;
    return Outcome::is_last;
  }

  void add_dwords(List<Value>& data, const RegisterBytes& source) {
    for (unsigned k = 0; source && k < access_.dwords(); ++k)
      data.push_back(ir_.shift_right(t_.registers.vgpr(source.first + k), 8 * source.offset));
  }

  Outcome store() {
    List<Value> data;
    Value stored = 0;
    for (unsigned part = 0; part < addressing_.parts; ++part) {
      data.clear();
      add_dwords(data, part == 0 ? shape_.source : shape_.second_source);
      if (addressing_.parts == 1) add_dwords(data, shape_.second_source);
      stored = add_access(Op::store, part, data);
    }
    note_store(data);
    if (access_.space == Space::global) ++t_.stores_to_buffers;
    if (shape_.kind == AccessKind::atomic && access_.space == Space::global)
      t_.cost_of_spins += Wave::kCostOfSpin;
    if (!shape_.destination) return Outcome::done;
    for (unsigned k = 0; k < access_.dwords(); ++k)
      t_.set_vgpr(shape_.destination.first + k, ir_.part(stored, k));
    return Outcome::is_last;
  }

  void note_store(std::span<const Value> data) {
    if (!is_private_dwords()) {
      t_.has_stored[static_cast<size_t>(access_.space)] = true;
      t_.has_ordered_store |= shape_.coherent || shape_.kind == AccessKind::atomic;
      t_.has_stored[static_cast<size_t>(Space::lds)] |= access_.has_apertures;
      return;
    }
    auto [root, offset, pattern] = split_address();
    for (const Value dword : data)
      t_.private_dwords.push_back({range_, root, std::exchange(offset, offset + 4), exec_, dword});
  }

  Translation& t_;
  Builder& ir_;
  const isa::Instruction& instruction_;
  const isa::Memory& memory_;
  const LaneAddressing addressing_;
  AccessShape shape_;
  MemoryAccess access_;
  std::array<Value, 2> addresses_{};
  Value exec_ = 0;
  Value range_ = 0;
};

bool has_addresses(const isa::Instruction& instruction) {
  const isa::Operation& operation = isa::operation(instruction.op);
  return operation.memory.bytes != 0 && operation.family != isa::Encoding::mimg;
}

}  // namespace

Outcome translate_access(Translation& t, const isa::Instruction& instruction) {
  return has_addresses(instruction) ? AccessTranslator(t, instruction).run() : Outcome::needs_step;
}

bool is_access_without_lanes(Translation& t, const isa::Instruction& instruction) {
  return has_addresses(instruction) && t.ir.constant_of(t.registers.exec()) == 0U &&
         addressing_of(instruction, t.job.settings).is_direct;
}

}  // namespace gcn::emu::jit
