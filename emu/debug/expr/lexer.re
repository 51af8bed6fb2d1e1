#include "emu/debug/expr/lexer.hpp"

#include <charconv>
#include <string>

#include "emu/debug/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

Value integer_literal(std::string_view text, size_t prefix, int base) {
  uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [suffix_begin, error] = std::from_chars(text.data() + prefix, end, number, base);
  if (error != std::errc()) throw Error("{} does not fit in 64 bits", text);
  const std::string suffix = to_lower({suffix_begin, end});
  const bool is_unsigned = suffix.find('u') != std::string::npos;
  const bool is_long = suffix.find('l') != std::string::npos;
  const char* type = is_unsigned || number > INT64_MAX ? "ulong" : "long";
  if (!is_long && number <= UINT32_MAX && (is_unsigned || base != 10)) type = "uint";
  if (!is_long && number <= INT32_MAX && !is_unsigned) type = "int";
  return Value::of_bits(builtin_type(type), number);
}

Value real_literal(std::string_view text) {
  double number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) {
    throw Error("{} does not fit in a double", text);
  }
  return Value::of_real(builtin_type(to_lower(text.back()) == 'f' ? "float" : "double"), number);
}

/// `cursor` is in a copy of the text that ends in a zero byte.
Token scan_token(const char*& cursor, const char* copy, std::string_view text) {
  const char* marker = nullptr;
  for (;;) {
    const char* const start = cursor;
    const auto spelling = [&] { return text.substr(start - copy, cursor - start); };
    /*!re2c
      re2c:define:YYCTYPE = "unsigned char";
      re2c:define:YYCURSOR = cursor;
      re2c:define:YYMARKER = marker;
      re2c:yyfill:enable = 0;

      digits = [0-9]+;
      suffix = 'u' | 'l' | 'll' | 'ul' | 'ull' | 'lu';
      exponent = 'e' [+-]? digits;
      real = ((digits "." [0-9]* | "." digits) exponent? | digits exponent) 'f'?;
      letter = [a-zA-Z_$\x80-\xff];
      name = letter (letter | [0-9])* | "$"? ('s' | 'v' | 'ttmp') "[" digits ":" digits "]";
      punctuation = [-+*/%&|^~!<>()[\].,?:@] | "<<" | ">>" | "<=" | ">=" | "==" | "!=" | "&&" | "||" | "->";

      [ \t\r\n]+                { continue; }
      name                      { return {Token::Kind::name, spelling()}; }
      punctuation               { return {Token::Kind::punctuation, spelling()}; }
      '0x' [0-9a-fA-F]+ suffix? { return {Token::Kind::number, spelling(), integer_literal(spelling(), 2, 16)}; }
      '0b' [01]+ suffix?        { return {Token::Kind::number, spelling(), integer_literal(spelling(), 2, 2)}; }
      "0" [0-7]+ suffix?        { return {Token::Kind::number, spelling(), integer_literal(spelling(), 1, 8)}; }
      digits suffix?            { return {Token::Kind::number, spelling(), integer_literal(spelling(), 0, 10)}; }
      real                      { return {Token::Kind::number, spelling(), real_literal(spelling())}; }
      [0-9] [0-9a-zA-Z_]*       { throw Error("'{}' is not a number", spelling()); }
      "="                       { throw Error("'=' cannot stand here; compare with '==', or assign with 'set'"); }
      *                         {
        if (start == copy + text.size()) return {};
        throw Error("'{}' cannot stand in an expression", spelling());
      }
    */
  }
}

}  // namespace

std::vector<Token> tokenise(std::string_view text) {
  const std::string copy(text);
  const char* cursor = copy.c_str();
  std::vector<Token> tokens;
  do {
    tokens.push_back(scan_token(cursor, copy.c_str(), text));
  } while (tokens.back().kind != Token::Kind::end);
  return tokens;
}

}  // namespace gcn::debug
