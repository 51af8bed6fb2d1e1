#include <bit>

#include "asm/directives/directive.hpp"
#include "asm/source/limits.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

Symbol& read_symbol(Pass& pass) { return pass.symbols[pass.parser.name()]; }

template <bool MayChange>
void set_symbol(Pass& pass) {
  const std::string_view name = pass.parser.name();
  if (!MayChange && pass.symbols.is_defined(name)) fail(name, "'{}' is already defined", name);
  pass.parser.expect(',');
  assign_symbol(pass, name);
}

template <Symbol::Binding Binding>
void set_binding(Pass& pass) {
  pass.parser.list([&] { read_symbol(pass).binding = Binding; });
}

template <uint8_t Visibility>
void set_visibility(Pass& pass) {
  pass.parser.list([&] { read_symbol(pass).visibility = Visibility; });
}

void set_type(Pass& pass) {
  Parser& parser = pass.parser;
  Symbol& symbol = read_symbol(pass);
  parser.accept(',');
  if (!parser.accept('@') && !parser.accept('%')) parser.accept('#');
  const std::string type = to_lower(parser.name());
  if (type == "function" || type == "stt_func") {
    symbol.type = STT_FUNC;
  } else if (type == "object" || type == "stt_object" || type == "common" || type == "stt_common") {
    symbol.type = STT_OBJECT;
  } else if (type == "notype" || type == "stt_notype") {
    symbol.type = STT_NOTYPE;
  } else {
    fail(parser.last(), "expected @function, @object or @notype");
  }
}

void set_size(Pass& pass) {
  Symbol& symbol = read_symbol(pass);
  pass.parser.expect(',');
  const Term size = pass.parser.expression();
  symbol.size = size.value;
  if (!size.is_constant()) pass.symbol_sizes.push_back({size, pass.here(pass.parser.last()), &symbol});
}

struct Variable {
  std::string_view name;
  uint32_t size;
  uint32_t alignment;
};

// `name, size` or `name, size, alignment`
Variable read_variable(Pass& pass, uint32_t alignment, bool gives_power = false) {
  Parser& parser = pass.parser;
  const std::string_view name = parser.name();
  if (pass.symbols.is_defined(name)) fail(name, "'{}' is already defined", name);
  parser.expect(',');
  const uint32_t size = parser.constant("the size", 0, kMaxOutputBytes);
  if (parser.accept(',')) {
    alignment = gives_power ? 1 << parser.constant("the power of two", 0, kMaxAlignmentPower)
                            : parser.constant("the alignment", 1, kMaxOutputBytes);
  }
  if (!std::has_single_bit(alignment)) fail(parser.last(), "the alignment must be a power of two");
  return {name, size, alignment};
}

template <Symbol::Binding Binding>
void declare_zeroed_variable(Pass& pass) {
  const Variable variable = read_variable(pass, 1, true);
  Sections& sections = pass.sections;
  sections.push();
  sections.select(".bss");
  sections.align(variable.alignment);
  Symbol& symbol = pass.symbols.define_label(variable.name, sections.here());
  sections.grow(symbol.size = variable.size);
  sections.pop();
  symbol.type = STT_OBJECT;
  if (symbol.binding == Symbol::Binding::unstated) symbol.binding = Binding;
}

void declare_lds_variable(Pass& pass) {
  const Variable variable = read_variable(pass, 4);
  const uint32_t offset = pass.kernels.add_lds_variable(variable.name, variable.size, variable.alignment,
                                                        pass.here(), *pass.target.target);
  pass.symbols.assign(variable.name, constant_term(offset));
}

void declare_unplaced_lds_variable(Pass& pass) {
  const Variable variable = read_variable(pass, 4);
  Symbol& symbol = pass.symbols[variable.name];
  symbol.state = Symbol::State::lds;
  symbol.value = variable.alignment;
  symbol.size = variable.size;
  symbol.type = STT_OBJECT;
}

// For directives that only allow a linker to do more than it would without them.
void read_names(Pass& pass) {
  pass.parser.list([&] { pass.parser.name(); });
}

constexpr Directive kSymbolDirectives[] = {
    {".set", set_symbol<true>},
    {".equ", set_symbol<true>},
    {".equiv", set_symbol<false>},
    {".globl", set_binding<Symbol::Binding::global>},
    {".global", set_binding<Symbol::Binding::global>},
    {".weak", set_binding<Symbol::Binding::weak>},
    {".local", set_binding<Symbol::Binding::local>},
    {".hidden", set_visibility<STV_HIDDEN>},
    {".internal", set_visibility<STV_INTERNAL>},
    {".protected", set_visibility<STV_PROTECTED>},
    {".type", set_type},
    {".size", set_size},
    {".comm", declare_zeroed_variable<Symbol::Binding::global>},
    {".common", declare_zeroed_variable<Symbol::Binding::global>},
    {".lcomm", declare_zeroed_variable<Symbol::Binding::local>},
    {".lds", declare_lds_variable},
    {".amdgpu_lds", declare_unplaced_lds_variable},
    {".extern", read_names},
    {".no_dead_strip", read_names},
    {".addrsig", read_names},
    {".addrsig_sym", read_names},
};

}  // namespace

void assign_symbol(Pass& pass, std::string_view name) {
  if (name == ".") return advance_to(pass);
  const Term value = pass.parser.expression();
  pass.parser.expect_end();
  pass.symbols.assign(name, value);
}

std::span<const Directive> symbol_directives() { return kSymbolDirectives; }

}  // namespace gcn::as
