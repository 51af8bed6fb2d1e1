#include "emu/jit/frontend/guest_registers.hpp"

#include <algorithm>

namespace gcn::emu::jit {

std::optional<Value> GuestRegisters::strided_at_start(unsigned index) {
  const std::vector<StridedVgpr>& strided = ir_.region().context.strided;
  const auto vgpr = std::ranges::find(strided, index, &StridedVgpr::index);
  if (vgpr == strided.end()) return std::nullopt;
  const Value base = vgpr->base_is_zero ? ir_.dword(0) : ir_.make(Op::read_base, Type::dword, {}, index);
  return vgpr->pattern != nullptr ? ir_.add(ir_.table(*vgpr->pattern), base) : base;
}

Value GuestRegisters::scalar_at_start(unsigned index) {
  if (ir_.region().context.all_ones[index]) return ir_.dword(UINT32_MAX);
  return ir_.make(Op::read_sgpr, index == kScc ? Type::boolean : Type::dword, {}, index);
}

Value GuestRegisters::scalar(unsigned index) {
  if (is_half(index)) return index % 2 == 0 ? ir_.low(scalars_[index]) : ir_.high(scalars_[index]);
  return is_written(index) ? scalars_[index] : scalar_at_start(index);
}

Value GuestRegisters::pair(unsigned first) {
  if (first % 2 == 0 && is_half(first) && is_half(first + 1) && scalars_[first] == scalars_[first + 1])
    return scalars_[first];
  const ScalarSet& all_ones = ir_.region().context.all_ones;
  if (!is_written(first) && !is_written(first + 1) && all_ones[first] == all_ones[first + 1])
    return all_ones[first] ? ir_.qword(UINT64_MAX) : ir_.make(Op::read_sgpr, Type::qword, {}, first);
  const Value low = scalar(first);
  return ir_.join(low, scalar(first + 1));
}

Value GuestRegisters::read(const ScalarSource& source) {
  switch (source.kind) {
    case ScalarSource::Kind::constant: return ir_.qword(source.constant);
    case ScalarSource::Kind::dword: return scalar(source.index);
    case ScalarSource::Kind::pair: return pair(source.index);
    case ScalarSource::Kind::scc: return scalar(kScc);
    case ScalarSource::Kind::vccz: return ir_.is_zero(pair(isa::kVcc));
    default: return ir_.is_zero(exec());
  }
}

void GuestRegisters::write(ScalarDestination destination, Value value) {
  if (destination.dwords == 2 && destination.index % 2 == 0 && ir_.type_of(value) == Type::qword &&
      ir_.op_of(value) != Op::join && ir_.op_of(value) != Op::constant) {
    set_scalar(destination.index, value);
    return set_scalar(destination.index + 1, value);
  }
  if (destination.dwords != 0) set_scalar(destination.index, ir_.as_type(value, Type::dword));
  if (destination.dwords == 2) set_scalar(destination.index + 1, ir_.high(ir_.as_type(value, Type::qword)));
}

Value GuestRegisters::whole_vgpr(unsigned index) {
  const auto known = vgprs_.find(index);
  if (known != vgprs_.end()) return known->second.whole;
  const std::optional<Value> strided = strided_at_start(index);
  return strided ? *strided : ir_.make(Op::read_vgpr, Type::dword, {}, index, true);
}

Value GuestRegisters::vgpr(unsigned index) {
  const auto known = vgprs_.find(index);
  if (known == vgprs_.end()) {
    const Value whole = whole_vgpr(index);
    return ir_.op_of(whole) == Op::read_vgpr
               ? ir_.make(Op::input, Type::dword, {whole, *outer_mask_}, 0, true)
               : whole;
  }
  return ir_.is_subset(exec(), known->second.written_under) ? known->second.newest : known->second.whole;
}

void GuestRegisters::set_vgpr(unsigned index, Value value, bool inactive_lanes_are_live) {
  const Value lanes = exec();
  if (!inactive_lanes_are_live || ir_.is_all_ones(lanes)) return set_whole_vgpr(index, value);
  const Value old = whole_vgpr(index);
  vgprs_[index] = {ir_.select(ir_.expand(lanes), value, old), value, lanes};
}

void GuestRegisters::set_whole_vgpr(unsigned index, Value value) {
  vgprs_[index] = {value, value, ir_.qword(kAllLanes)};
}

std::vector<StridedVgpr> GuestRegisters::hand_on_strided(const VgprSet& live,
                                                         const VgprSet& may_stay_strided) {
  std::vector<StridedVgpr> unchanged;
  for (const StridedVgpr& vgpr : ir_.region().context.strided) {
    if (vgprs_.contains(vgpr.index) || !live[vgpr.index]) continue;
    if (may_stay_strided[vgpr.index]) {
      unchanged.push_back(vgpr);
    } else {
      set_whole_vgpr(vgpr.index, whole_vgpr(vgpr.index));
    }
  }
  return unchanged;
}

bool GuestRegisters::has_changed(unsigned index) {
  return is_half(index) || (is_written(index) && scalars_[index] != scalar_at_start(index));
}

ScalarSet GuestRegisters::write_back(const LiveRegisters& live) {
  ScalarSet all_ones = ir_.region().context.all_ones;
  const auto must_write = [&](unsigned index) { return live.scalars[index] && has_changed(index); };
  for (unsigned word = 0; word < written_.size(); ++word) {
    for_each_lane(written_[word], [&](unsigned bit) {
      const unsigned index = 64 * word + bit;
      all_ones[index] = index != kScc && ir_.is_all_ones(scalars_[index]);
      if (!must_write(index) || (index % 2 == 1 && must_write(index - 1))) return;
      // As a pair where it can be, since the host cannot forward two stores to one load.
      const bool is_pair = index % 2 == 0 && index != kScc && must_write(index + 1);
      ir_.make(Op::write_sgpr, Type::none, {is_pair ? pair(index) : scalar(index)}, index);
    });
  }
  for (const auto& [index, vgpr] : vgprs_) {
    if (live.vgprs[index]) ir_.make(Op::write_vgpr, Type::none, {vgpr.whole}, index);
  }
  return all_ones & live.scalars;
}

}  // namespace gcn::emu::jit
