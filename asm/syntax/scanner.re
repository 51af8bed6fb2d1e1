#include "asm/syntax/scanner.hpp"

#include <algorithm>
#include <cstdlib>

#include "asm/source/source_error.hpp"
#include "asm/syntax/grammar.hpp"
#include "isa/support/text.hpp"

/*!include:re2c "asm/source/common.re" */

namespace gcn::as {
namespace {

int digit_value(char c) { return c <= '9' ? c - '0' : to_lower(c) - 'a' + 10; }

std::string_view between(const char* begin, const char* end) { return {begin, static_cast<size_t>(end - begin)}; }

std::string_view without_quotes(std::string_view text) {
  return text.starts_with('"') ? text.substr(1, text.size() - 2) : text;
}

// Saturates: whoever uses the number checks its range.
uint16_t small_decimal(const char* digit) {
  unsigned value = 0;
  for (; *digit >= '0' && *digit <= '9'; ++digit) value = std::min(value * 10 + (*digit - '0'), 60000u);
  return static_cast<uint16_t>(value);
}

// Decimal or hexadecimal, perhaps negative, and too short to overflow.
int64_t short_integer(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative);
  const int base = text.starts_with("0x") ? 16 : 10;
  int64_t value = 0;
  for (const char c : text.substr(base == 16 ? 2 : 0)) value = value * base + digit_value(c);
  return is_negative ? -value : value;
}

int64_t narrow_integer(std::string_view text) {
  const __uint128_t value = wide_integer(text);
  if (value > UINT64_MAX) fail(text, "this number does not fit in 64 bits");
  return static_cast<int64_t>(value);
}

}  // namespace

__uint128_t wide_integer(std::string_view text) {
  std::string_view digits = text.substr(0, text.find_last_not_of("uUlL") + 1);
  unsigned base = digits.starts_with('0') ? 8 : 10;
  if (base == 8 && digits.size() > 2 && digits[1] > '9') {
    base = to_lower(digits[1]) == 'x' ? 16 : 2;
    digits.remove_prefix(2);
  }
  __uint128_t value = 0;
  for (const char c : digits) {
    if (digit_value(c) >= static_cast<int>(base)) fail(text, "a number that starts with 0 is octal, and has no digit {}", c);
    if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit_value(c), &value)) {
      fail(text, "this number does not fit in 128 bits");
    }
  }
  return value;
}

Head scan_head(const char*& position) {
  for (const char *cursor = position, *marker = cursor, *name_end = cursor;;) {
    const char* start = cursor;
    const auto head = [&](Head::Kind kind, const char* end) {
      position = cursor;
      return Head{kind, without_quotes(between(start, end))};
    };
    /*!stags:re2c:head format = "const char* @@ = nullptr;"; */
    /*!local:re2c:head
      re2c:tags = 1;

      blank+                                     { continue; }
      line_end | "#"                             { cursor = start; return head(Head::Kind::end, start); }
      (name | string) @name_end blank* ":"       { return head(Head::Kind::label, name_end); }
      [0-9]+ @name_end blank* ":"                { return head(Head::Kind::local_label, name_end); }
      (name | string) @name_end blank* "=" [^=]  { --cursor; return head(Head::Kind::assignment, name_end); }
      name                                       { return head(Head::Kind::word, cursor); }
      *                                          { position = cursor; return {Head::Kind::other, {start, 1}}; }
    */
  }
}

PlainOperand scan_plain_operand(const char*& position) {
  using Kind = PlainOperand::Kind;
  const char* begin = skip_blanks(position);
  const char *cursor = begin, *marker = cursor, *middle = cursor, *end = cursor;
  const auto found = [&](Kind kind, Register reg = {}, std::string_view number = {}) {
    const bool has_comma = cursor[-1] == ',';
    position = has_comma ? cursor : end;
    return PlainOperand{kind, has_comma, reg, between(begin, end), number, number.empty() ? 0 : short_integer(number)};
  };
  const auto range = [&](uint16_t low, uint16_t high) {
    const RegisterFile file = *begin == 'v' ? RegisterFile::vgpr : RegisterFile::sgpr;
    return low > high ? PlainOperand{} : found(Kind::reg, {file, {}, low, static_cast<uint16_t>(high - low + 1)});
  };
  /*!stags:re2c:plain format = "const char* @@ = nullptr;"; */
  /*!local:re2c:plain
    re2c:tags = 1;
    index = "0" | [1-9] [0-9]{0,2};
    number = "-"? ("0" | [1-9] [0-9]{0,9} | "0x" [0-9a-fA-F]{1,8});
    word = [a-z] [a-z0-9_]*;
    after = [ \t]* [,;\n] | [ \t]+ [a-z];

    [vs] index @end after                            { return range(small_decimal(begin + 1), small_decimal(begin + 1)); }
    [vs] "[" index ":" @middle index "]" @end after  { return range(small_decimal(begin + 2), small_decimal(middle)); }
    number @end after                                { return found(Kind::integer, {}, between(begin, end)); }
    (word | ".L" name_part*) @end after              { return found(Kind::word); }
    word ":" @middle number @end after               { return found(Kind::named, {}, between(middle, end)); }
    word "cnt(" @middle index ")" @end after         { return found(Kind::counter, {}, between(middle, end - 1)); }
    *                                                { return {}; }
  */
}

Token scan_token(const char*& position) {
  using enum SpecialRegister;
  for (const char *cursor = position, *marker = cursor;;) {
    Token token{.kind = 0, .begin = cursor};
    const auto text = [&] { return between(token.begin, cursor); };
    const auto plain = [&](int kind) {
      position = cursor;
      token.kind = kind;
      return token;
    };
    const auto integer = [&](int kind, int64_t value) {
      token.integer = value;
      return plain(kind);
    };
    const auto numbered = [&](RegisterFile file, size_t prefix) {
      token.reg = {file, {}, small_decimal(token.begin + prefix), 1};
      return plain(TOKEN_REGISTER);
    };
    const auto register_file = [&](RegisterFile file) {
      token.reg = {file, {}, 0, 1};
      return plain(TOKEN_REGISTER_FILE);
    };
    const auto special = [&](SpecialRegister which) {
      token.reg = {RegisterFile::special, which, 0, 1};
      return plain(TOKEN_REGISTER);
    };
    const auto pair_or_half = [&](SpecialRegister pair) {
      const int half = cursor[-3] != '_' ? 0 : to_lower(cursor[-1]) == 'o' ? 1 : 2;
      special(static_cast<SpecialRegister>(static_cast<int>(pair) + half));
      token.reg.count = half == 0 ? 2 : 1;
      return token;
    };
    const auto variant = [&](Variant which) {
      token.variant = which;
      return plain(TOKEN_VARIANT);
    };
    /*!re2c
      digits = [0-9]+;
      hex = [0-9a-fA-F];
      exponent = [+-]? digits;
      half = ('_lo' | '_hi')?;
      src = 'src_'?;

      blank+    { continue; }
      line_end  { cursor = token.begin; return plain(TOKEN_END); }

      [0-9]     { return integer(TOKEN_INTEGER, *token.begin - '0'); }
      (digits | '0x' hex+ | '0b' [01]+) 'u'? 'l'{0,2}  { return integer(TOKEN_INTEGER, narrow_integer(text())); }
      (digits "." [0-9]* | "." digits) ('e' exponent)? | digits 'e' exponent | '0x' (hex+ "."? | hex* "." hex+) 'p' exponent {
        token.real = std::strtod(token.begin, nullptr);
        return plain(TOKEN_REAL);
      }
      digits [bf]  { return integer(TOKEN_LOCAL_LABEL, std::strtoll(token.begin, nullptr, 10)); }
      digits name_part*  { fail(text(), "'{}' is not a number; hexadecimal ones start with 0x", text()); }
      ['] [^\\\n] [']    { return integer(TOKEN_INTEGER, static_cast<unsigned char>(token.begin[1])); }
      "'\\''"            { return integer(TOKEN_INTEGER, '\''); }
      character          { return integer(TOKEN_INTEGER, unescape(text().substr(1, 2))[0]); }
      string             { return plain(TOKEN_STRING); }
      ["]                { fail(text(), "this string has no closing quote"); }

      'v' digits     { return numbered(RegisterFile::vgpr, 1); }
      's' digits     { return numbered(RegisterFile::sgpr, 1); }
      'ttmp' digits  { return numbered(RegisterFile::ttmp, 4); }
      'a' digits     { return numbered(RegisterFile::agpr, 1); }
      'acc' digits   { return numbered(RegisterFile::agpr, 3); }
      'v'            { return register_file(RegisterFile::vgpr); }
      's'            { return register_file(RegisterFile::sgpr); }
      'ttmp'         { return register_file(RegisterFile::ttmp); }
      'a' | 'acc'    { return register_file(RegisterFile::agpr); }

      'vcc' half                  { return pair_or_half(vcc); }
      'exec' half                 { return pair_or_half(exec); }
      'flat_scratch' half         { return pair_or_half(flat_scratch); }
      'xnack_mask' half           { return pair_or_half(xnack_mask); }
      'tba' half                  { return pair_or_half(tba); }
      'tma' half                  { return pair_or_half(tma); }
      'm0'                        { return special(m0); }
      'null'                      { return special(null); }
      src 'scc'                   { return special(scc); }
      src 'vccz'                  { return special(vccz); }
      src 'execz'                 { return special(execz); }
      src 'lds_direct'            { return special(lds_direct); }
      src 'shared_base'           { return special(shared_base); }
      src 'shared_limit'          { return special(shared_limit); }
      src 'private_base'          { return special(private_base); }
      src 'private_limit'         { return special(private_limit); }
      src 'pops_exiting_wave_id'  { return special(pops_exiting_wave_id); }
      name                        { return plain(TOKEN_NAME); }

      '@abs32@lo'       { return variant(Variant::abs32_lo); }
      '@abs32@hi'       { return variant(Variant::abs32_hi); }
      '@abs64'          { return variant(Variant::abs64); }
      '@rel32@lo'       { return variant(Variant::rel32_lo); }
      '@rel32@hi'       { return variant(Variant::rel32_hi); }
      '@rel64'          { return variant(Variant::rel64); }
      '@gotpcrel'       { return variant(Variant::gotpcrel); }
      '@gotpcrel32@lo'  { return variant(Variant::gotpcrel32_lo); }
      '@gotpcrel32@hi'  { return variant(Variant::gotpcrel32_hi); }

      "<<"         { return plain(TOKEN_SHIFT_LEFT); }
      ">>"         { return plain(TOKEN_SHIFT_RIGHT); }
      "<="         { return plain(TOKEN_LESS_EQUAL); }
      ">="         { return plain(TOKEN_GREATER_EQUAL); }
      "=="         { return plain(TOKEN_EQUAL); }
      "!=" | "<>"  { return plain(TOKEN_NOT_EQUAL); }
      "&&"         { return plain(TOKEN_AND); }
      "||"         { return plain(TOKEN_OR); }
      [\\]         { fail(text(), "stray '\\': it is not followed by a parameter of an enclosing macro"); }
      typographic  { fail(text(), "'{}' is a typographic space, dash or quote; type it again in ASCII", text()); }
      [!-~]        { return plain(*token.begin); }
      *            { fail(text(), "stray byte {:#04x}", static_cast<unsigned char>(*token.begin)); }
    */
  }
}

std::string unescape(std::string_view text) {
  std::string bytes;
  // What follows the text is a quote, at which every rule stops.
  [[maybe_unused]] const char* marker = nullptr;
  for (const char* cursor = text.data(); cursor < text.data() + text.size();) {
    const char* start = cursor;
    const auto add_number = [&](size_t prefix, unsigned base) {
      unsigned value = 0;
      for (const char c : between(start + prefix, cursor)) value = value * base + digit_value(c);
      if (base == 8 && value > 0xff) fail(between(start, cursor), "an octal escape cannot exceed \\377");
      bytes += static_cast<char>(value);
    };
    /*!re2c
      [\\] [0-7]{1,3}         { add_number(1, 8); continue; }
      [\\] 'x' [0-9a-fA-F]+   { add_number(2, 16); continue; }
      [\\] [bfnrt]            { bytes += "\b\f\n\r\t"[std::string_view("bfnrt").find(start[1])]; continue; }
      [\\] ["\\]              { bytes += start[1]; continue; }
      [\\] [^\n]              { fail(between(start, cursor), "unknown escape '\\{}'", start[1]); }
      *                       { bytes += *start; continue; }
    */
  }
  return bytes;
}

}  // namespace gcn::as
