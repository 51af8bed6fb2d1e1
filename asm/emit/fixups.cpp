#include "asm/emit/fixups.hpp"

#include <cstring>

#include "asm/source/limits.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::as {
namespace {

using isa::RelocationType;

RelocationType type_of(Variant variant) {
  switch (variant) {
    case Variant::abs32_lo: return RelocationType::abs32_lo;
    case Variant::abs32_hi: return RelocationType::abs32_hi;
    case Variant::abs64: return RelocationType::abs64;
    case Variant::rel32_lo: return RelocationType::rel32_lo;
    case Variant::rel32_hi: return RelocationType::rel32_hi;
    case Variant::rel64: return RelocationType::rel64;
    case Variant::gotpcrel: return RelocationType::gotpcrel;
    case Variant::gotpcrel32_lo: return RelocationType::gotpcrel32_lo;
    default: return RelocationType::gotpcrel32_hi;
  }
}

// As in LLVM, a label in an instruction is relative to its literal unless it is part of a difference.
bool is_relative_literal(const Fixup& fixup) {
  const Expression& top = *fixup.expression;
  return fixup.kind == Fixup::Kind::literal &&
         (top.kind != Expression::Kind::binary || top.op != Operator::subtract);
}

RelocationType type_of(const Fixup& fixup, const Value& value) {
  if (value.variant != Variant::none) return type_of(value.variant);
  if (fixup.kind == Fixup::Kind::branch) return RelocationType::rel16;
  if (fixup.size < 4) fail({}, "the address of '{}' needs 4 or 8 bytes", value.added->name);
  if (value.subtracted != nullptr || is_relative_literal(fixup)) {
    return fixup.size == 8 ? RelocationType::rel64 : RelocationType::rel32;
  }
  return fixup.size == 8 ? RelocationType::abs64 : RelocationType::abs32;
}

// Throws unless a relocation can give the value.
void require_relocatable(SymbolTable& symbols, const Fixup& fixup, const Value& value) {
  const Symbol *added = value.added, *subtracted = value.subtracted;
  if (subtracted != nullptr && !subtracted->is_defined()) fail_undefined(symbols, *subtracted);
  if (added == nullptr) fail({}, "the address of '{}' cannot be negated", subtracted->name);
  const bool may_be_external = value.is_linear && !added->is_temporary() && fixup.size >= 4;
  if (!added->is_defined() && !may_be_external) fail_undefined(symbols, *added);
  if (!value.is_linear) {
    fail({}, "'{}' is an address: add a number to it, or subtract a label of its section", added->name);
  }
  if (subtracted != nullptr && (!subtracted->is_label() || subtracted->section != fixup.place.section)) {
    fail({}, "'{}' and '{}' are in different sections, so their distance is not known", added->name,
         subtracted->name);
  }
}

// `distance` is in bytes, from the branch itself.
void require_reach(int64_t distance) {
  if (distance % 4 != 0)
    fail({}, "the branch target is not on a 4-byte boundary; put '.p2align 2' before it");
  const int64_t dwords = distance / 4 - 1;
  if (dwords != static_cast<int16_t>(dwords)) {
    fail({}, "the target is {} dwords away, and a branch reaches -32768 to 32767; use s_setpc_b64", dwords);
  }
}

}  // namespace

void require_fit(int64_t value, unsigned size, std::string_view where) {
  if (!fits_bytes(value, size)) {
    fail(where, "{} does not fit in {} bits", value, 8 * size);
  }
}

void fail_undefined(SymbolTable& symbols, const Symbol& symbol) {
  if (symbol.is_unlisted) fail({}, "there is no label for '{}' after this line", symbol.name);
  fail({}, "'{}' is not defined{}", symbol.name, symbols.suggestion(symbol.name));
}

void Relocation::apply(uint64_t symbol_address, uint64_t address, uint8_t* field) const {
  const uint64_t target = symbol_address + addend;
  if (type == isa::RelocationType::rel16) require_reach(static_cast<int64_t>(target - address));
  isa::apply_relocation(type, target, address, field);
}

void Fixups::add(const Fixup& fixup) {
  if (fixups_.size() >= kMaxDeferred) give_up("more than {} fields wait for a symbol", kMaxDeferred);
  if (sections_.current().type == SHT_NOBITS) sections_.fail_not_zero();
  fixups_.push_back(fixup);
}

void Fixups::append(const Term& term, unsigned size, const Location& location) {
  const Position place = sections_.here();
  sections_.append_integer(term.value, size);
  if (!term.is_constant()) add({term.tree, place, location, Fixup::Kind::data, static_cast<uint8_t>(size)});
}

void Fixups::append_address(Position position, unsigned size) {
  append(SymbolTable::term(symbols_.anonymous_label(position)), size);
}

void Fixups::store_constant(const Fixup& fixup, int64_t value) {
  require_fit(value, fixup.size, {});
  std::memcpy(field(fixup), &value, fixup.size);
}

Relocation Fixups::stated_relocation(const Fixup& fixup, const Value& value) {
  if (!value.is_linear || value.added == nullptr || value.subtracted != nullptr ||
      value.variant != Variant::none) {
    fail({}, "'.reloc' takes a symbol, or a symbol plus a number");
  }
  if (uint64_t{fixup.place.offset} + fixup.size > sections_[fixup.place.section].bytes.size()) {
    fail({}, "the {} bytes that this fills are past the end of the section", fixup.size);
  }
  return {fixup.place, fixup.stated_type, value.added, value.constant, &fixup.location};
}

std::optional<Relocation> Fixups::resolve(const Fixup& fixup, bool relocatable) {
  const Value value = symbols_.evaluate(*fixup.expression);
  if (fixup.kind == Fixup::Kind::stated) return stated_relocation(fixup, value);
  if (value.is_constant()) {
    store_constant(fixup, value.constant);
    return std::nullopt;
  }
  require_relocatable(symbols_, fixup, value);
  const RelocationType type = type_of(fixup, value);
  if (isa::relocation_width(type) > fixup.size) {
    fail({}, "this relocation fills {} bytes, and the field has {}", isa::relocation_width(type), fixup.size);
  }
  Symbol& symbol = *value.added;
  const uint64_t offset = fixup.place.offset;
  const uint64_t addend = value.constant + (value.subtracted ? offset - value.subtracted->value : 0);

  const bool is_near = symbol.is_label() && symbol.section == fixup.place.section;
  if (is_near && value.variant == Variant::none && isa::is_pc_relative(type)) {
    const uint64_t target = symbol.value + addend;
    if (type == RelocationType::rel16) require_reach(static_cast<int64_t>(target - offset));
    if (symbol.is_local() || !relocatable) {
      isa::apply_relocation(type, target, offset, field(fixup));
      return std::nullopt;
    }
  }
  if (type == RelocationType::rel16) store_bytes(field(fixup), int16_t{-1});  // As LLVM leaves it.
  return Relocation{fixup.place, type, &symbol, static_cast<int64_t>(addend), &fixup.location};
}

void Fixups::move(const SectionMoves& moves) {
  for (Fixup& fixup : fixups_) fixup.place = moves(fixup.place);
}

std::vector<Relocation> Fixups::resolve(bool relocatable) {
  std::vector<Relocation> relocations;
  for (const Fixup& fixup : fixups_) {
    if (reporter_.is_full()) break;
    reporter_.attempt(fixup.location, [&] {
      if (const std::optional<Relocation> left = resolve(fixup, relocatable)) relocations.push_back(*left);
    });
  }
  return relocations;
}

}  // namespace gcn::as
