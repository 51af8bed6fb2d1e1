#include <functional>

#include "asm/directives/directive.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

template <typename Comparison>
bool compares_to_zero(Pass& pass) {
  return Comparison()(pass.parser.constant(), 0);
}

bool names_defined_symbol(Pass& pass) { return pass.symbols.is_defined(pass.parser.name()); }

bool is_blank(Pass& pass) { return pass.parser.rest().empty(); }

bool has_same_texts(Pass& pass) {
  const std::string_view texts = pass.parser.rest();
  const size_t comma = texts.find(',', texts.starts_with('"') ? texts.find('"', 1) : 0);
  if (comma == std::string_view::npos) fail(texts, "expected two texts, with a comma between them");
  return trim(texts.substr(0, comma)) == trim(texts.substr(comma + 1));
}

bool has_same_strings(Pass& pass) {
  const std::string first = pass.parser.string();
  pass.parser.expect(',');
  return first == pass.parser.string();
}

// A test that is not run leaves its operands unread.
template <bool (*Test)(Pass&), bool Wanted = true>
void open_condition(Pass& pass) {
  pass.conditions.open(pass.sources.position(), [&] {
    const bool result = Test(pass);
    pass.parser.expect_end();
    return result == Wanted;
  });
  pass.parser.rest();
}

void else_if(Pass& pass) {
  pass.conditions.next_branch([&] {
    const bool result = pass.parser.constant() != 0;
    pass.parser.expect_end();
    return result;
  });
  pass.parser.rest();
}

constexpr Directive kConditionDirectives[] = {
    {".if", open_condition<compares_to_zero<std::not_equal_to<>>>, true},
    {".ifne", open_condition<compares_to_zero<std::not_equal_to<>>>, true},
    {".ifeq", open_condition<compares_to_zero<std::equal_to<>>>, true},
    {".ifgt", open_condition<compares_to_zero<std::greater<>>>, true},
    {".ifge", open_condition<compares_to_zero<std::greater_equal<>>>, true},
    {".iflt", open_condition<compares_to_zero<std::less<>>>, true},
    {".ifle", open_condition<compares_to_zero<std::less_equal<>>>, true},
    {".ifdef", open_condition<names_defined_symbol>, true},
    {".ifndef", open_condition<names_defined_symbol, false>, true},
    {".ifnotdef", open_condition<names_defined_symbol, false>, true},
    {".ifb", open_condition<is_blank>, true},
    {".ifnb", open_condition<is_blank, false>, true},
    {".ifc", open_condition<has_same_texts>, true},
    {".ifnc", open_condition<has_same_texts, false>, true},
    {".ifeqs", open_condition<has_same_strings>, true},
    {".ifnes", open_condition<has_same_strings, false>, true},
    {".elseif", else_if, true},
    {".else", [](Pass& pass) { pass.conditions.next_branch(nullptr); }, true},
    {".endif", [](Pass& pass) { pass.conditions.close(); }, true},
};

}  // namespace

std::span<const Directive> condition_directives() { return kConditionDirectives; }

}  // namespace gcn::as
