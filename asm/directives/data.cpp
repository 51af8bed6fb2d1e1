#include <algorithm>
#include <bit>
#include <cstring>

#include "asm/directives/directive.hpp"
#include "asm/source/limits.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::as {
namespace {

template <unsigned Size>
void emit_integers(Pass& pass) {
  pass.add_line_rows();
  pass.parser.list([&] {
    const Term term = pass.parser.expression();
    require_fit(term.value, Size, pass.parser.last());
    pass.fixups.append(term, Size, term.is_constant() ? Location() : pass.here(pass.parser.last()));
  });
}

void emit_wide_integers(Pass& pass) {
  pass.parser.list([&] {
    const __uint128_t value = pass.parser.wide_constant();
    store_bytes(pass.sections.grow(sizeof value), value);
  });
}

template <typename Real>
void emit_reals(Pass& pass) {
  pass.parser.list([&] {
    const auto value = pass.parser.real<Real>();
    store_bytes(pass.sections.grow(sizeof value), value);
  });
}

template <bool IsSigned>
void emit_leb128(Pass& pass) {
  pass.parser.list([&] {
    std::vector<uint8_t> bytes;
    const int64_t value = pass.read_size().value_or(0);
    IsSigned ? append_sleb128(bytes, value) : append_uleb128(bytes, value);
    pass.sections.append(bytes);
  });
}

template <bool Terminated>
void emit_strings(Pass& pass) {
  pass.parser.list([&] {
    do {
      pass.sections.append(pass.parser.string());
    } while (!Terminated && pass.parser.at('"'));
    pass.sections.grow(Terminated ? 1 : 0);
  });
}

void repeat_pattern(std::span<uint8_t> bytes, uint64_t pattern, size_t size) {
  for (size_t at = 0; pattern != 0 && at + size <= bytes.size(); at += size)
    std::memcpy(&bytes[at], &pattern, size);
}

void append_pattern(Pass& pass, uint64_t count, uint64_t pattern, size_t size) {
  require_output_fits(count);
  repeat_pattern({pass.sections.grow(count * size), count * size}, pattern, size);
}

// `, value`, where both the value and the comma are optional.
std::optional<int64_t> optional_constant(Parser& parser) {
  if (!parser.accept(',') || parser.at(',') || parser.at_end()) return std::nullopt;
  return parser.constant();
}

// LLVM drops the upper bits of a fill value in silence.
uint64_t read_fill_value(Pass& pass, unsigned size) {
  const int64_t value = optional_constant(pass.parser).value_or(0);
  if (size > 0 && !fits_bytes(value, size)) {
    pass.reporter.warning(pass.parser.last(),
                          fmt::format("{} does not fit in {} bits, and is cut short", value, 8 * size));
  }
  return value;
}

void emit_fill(Pass& pass) {
  Parser& parser = pass.parser;
  const int64_t count = pass.read_size().value_or(0);
  if (count < 0) pass.reporter.warning(parser.last(), "the count is negative, so nothing is written");
  const int64_t size = parser.accept(',') ? parser.constant("the size", 0, 8) : 1;
  const uint64_t pattern = read_fill_value(pass, size);
  if (size > 4 && pattern > UINT32_MAX) {
    pass.reporter.warning(parser.last(),
                          "'.fill' uses only the low 32 bits of this; use '.rept' and '.quad'");
  }
  if (count > 0 && size > 0) append_pattern(pass, count, static_cast<uint32_t>(pattern), size);
}

template <unsigned Size>
void emit_space(Pass& pass) {
  const int64_t count = pass.read_size().value_or(0);
  if (count < 0) fail(pass.parser.last(), "the size must not be negative, and this is {}", count);
  append_pattern(pass, count, read_fill_value(pass, Size), Size);
}

template <typename Real>
void emit_real_block(Pass& pass) {
  const int64_t count = pass.parser.constant("the count", 0, INT64_MAX);
  pass.parser.expect(',');
  uint64_t pattern = 0;
  store_bytes(reinterpret_cast<uint8_t*>(&pattern), pass.parser.real<Real>());
  append_pattern(pass, count, pattern, sizeof(Real));
}

void emit_file(Pass& pass) {
  Parser& parser = pass.parser;
  const std::vector<uint8_t> content = read_file(find_included_file(pass), kMaxOutputBytes);
  pass.sources.charge_for_file(content.size());
  const int64_t skip = optional_constant(parser).value_or(0);
  if (skip < 0 || static_cast<size_t>(skip) > content.size()) {
    fail(parser.last(), "cannot skip {} bytes of a file that has {}", skip, content.size());
  }
  const uint64_t count = parser.accept(',') ? parser.constant("the count", 0, INT64_MAX) : content.size();
  pass.sections.append(std::span(content).subspan(skip, std::min(count, content.size() - skip)));
}

// A number is an offset already.
Term read_section_offset(Pass& pass) {
  const Term place = pass.parser.expression();
  const Value value = pass.symbols.evaluate(place);
  if (value.added == nullptr || !value.added->is_label()) return place;
  const Term start = SymbolTable::term(pass.symbols.anonymous_label({pass.sections.here().section, 0}));
  return pass.symbols.settle(pass.symbols.combine(Operator::subtract, place, start));
}

isa::RelocationType read_relocation_type(Parser& parser) {
  using enum isa::RelocationType;
  constexpr std::pair<std::string_view, isa::RelocationType> kTypes[] = {
      {"R_AMDGPU_ABS32_LO", abs32_lo},
      {"R_AMDGPU_ABS32_HI", abs32_hi},
      {"R_AMDGPU_ABS64", abs64},
      {"R_AMDGPU_REL32", rel32},
      {"R_AMDGPU_REL64", rel64},
      {"R_AMDGPU_ABS32", abs32},
      {"R_AMDGPU_GOTPCREL", gotpcrel},
      {"R_AMDGPU_GOTPCREL32_LO", gotpcrel32_lo},
      {"R_AMDGPU_GOTPCREL32_HI", gotpcrel32_hi},
      {"R_AMDGPU_REL32_LO", rel32_lo},
      {"R_AMDGPU_REL32_HI", rel32_hi},
      {"R_AMDGPU_REL16", rel16}};
  for (const auto& [name, type] : kTypes) {
    if (parser.accept_word(name)) return type;
  }
  fail(parser.rest(),
       "expected a relocation that fills a field, such as R_AMDGPU_ABS32 or R_AMDGPU_REL32_LO");
}

void state_relocation(Pass& pass) {
  Parser& parser = pass.parser;
  const Term place = read_section_offset(pass);
  const int64_t offset = pass.symbols.number(place, parser.last());
  if (offset < 0 || offset > int64_t{kMaxOutputBytes}) fail(parser.last(), "this is outside the section");
  parser.expect(',');
  const isa::RelocationType type = read_relocation_type(parser);
  parser.expect(',');
  const Expression& target = pass.symbols.tree(parser.expression());
  pass.fixups.add({&target,
                   {pass.sections.here().section, static_cast<uint32_t>(offset)},
                   pass.here(parser.last()),
                   Fixup::Kind::stated,
                   static_cast<uint8_t>(isa::relocation_width(type)),
                   type});
}

uint64_t read_power_alignment(Parser& parser) {
  return uint64_t{1} << parser.constant("the power of two", 0, kMaxAlignmentPower);
}

uint64_t read_byte_alignment(Parser& parser) {
  const uint64_t alignment =
      std::max<int64_t>(parser.constant("the alignment", 0, 1 << kMaxAlignmentPower), 1);
  if (!std::has_single_bit(alignment)) {
    fail(parser.last(), "the alignment is in bytes, and must be a power of two; '.p2align' takes the power");
  }
  return alignment;
}

template <uint64_t (*ReadAlignment)(Parser&), unsigned FillSize>
void emit_alignment(Pass& pass) {
  const uint64_t alignment = ReadAlignment(pass.parser);
  const uint64_t fill = read_fill_value(pass, FillSize);
  const uint64_t most = pass.parser.accept(',') ? pass.parser.constant("the limit", 1, INT64_MAX) : alignment;
  const std::span<uint8_t> padding = pass.sections.align(alignment, most);
  if (padding.size() % FillSize != 0) {
    fail({}, "{} bytes of padding cannot be made of {}-byte values", padding.size(), FillSize);
  }
  if (FillSize == 1 && fill == 0 && pass.sections.current().is_code()) {
    repeat_pattern(padding.subspan(padding.size() % sizeof kNop), kNop, sizeof kNop);
  } else {
    repeat_pattern(padding, fill, FillSize);
  }
}

constexpr Directive kDataDirectives[] = {
    {".byte", emit_integers<1>},
    {".dc.b", emit_integers<1>},
    {".short", emit_integers<2>},
    {".2byte", emit_integers<2>},
    {".value", emit_integers<2>},
    {".dc", emit_integers<2>},
    {".dc.w", emit_integers<2>},
    {".long", emit_integers<4>},
    {".int", emit_integers<4>},
    {".4byte", emit_integers<4>},
    {".dc.l", emit_integers<4>},
    {".quad", emit_integers<8>},
    {".8byte", emit_integers<8>},
    {".dc.a", emit_integers<8>},
    {".octa", emit_wide_integers},
    {".float", emit_reals<float>},
    {".single", emit_reals<float>},
    {".dc.s", emit_reals<float>},
    {".double", emit_reals<double>},
    {".dc.d", emit_reals<double>},
    {".uleb128", emit_leb128<false>},
    {".sleb128", emit_leb128<true>},
    {".ascii", emit_strings<false>},
    {".asciz", emit_strings<true>},
    {".string", emit_strings<true>},
    {".fill", emit_fill},
    {".zero", emit_space<1>},
    {".space", emit_space<1>},
    {".skip", emit_space<1>},
    {".ds.b", emit_space<1>},
    {".dcb.b", emit_space<1>},
    {".ds", emit_space<2>},
    {".ds.w", emit_space<2>},
    {".dcb", emit_space<2>},
    {".dcb.w", emit_space<2>},
    {".ds.l", emit_space<4>},
    {".dcb.l", emit_space<4>},
    {".ds.s", emit_space<4>},
    {".ds.d", emit_space<8>},
    {".dcb.s", emit_real_block<float>},
    {".dcb.d", emit_real_block<double>},
    {".org", advance_to},
    {".reloc", state_relocation},
    {".incbin", emit_file},
    {".align", emit_alignment<read_byte_alignment, 1>},
    {".align32", emit_alignment<read_byte_alignment, 4>},
    {".balign", emit_alignment<read_byte_alignment, 1>},
    {".balignw", emit_alignment<read_byte_alignment, 2>},
    {".balignl", emit_alignment<read_byte_alignment, 4>},
    {".p2align", emit_alignment<read_power_alignment, 1>},
    {".p2alignw", emit_alignment<read_power_alignment, 2>},
    {".p2alignl", emit_alignment<read_power_alignment, 4>},
};

}  // namespace

void advance_to(Pass& pass) {
  const Position here = pass.sections.here();
  const int64_t offset = pass.size_of(read_section_offset(pass)).value_or(here.offset);
  if (offset < here.offset)
    fail(pass.parser.last(), "cannot move back from offset {} to {}", here.offset, offset);
  append_pattern(pass, offset - here.offset, read_fill_value(pass, 1), 1);
}

std::span<const Directive> data_directives() { return kDataDirectives; }

}  // namespace gcn::as
