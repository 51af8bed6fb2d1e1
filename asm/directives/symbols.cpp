#include <bit>

#include "asm/directives/directive.hpp"
#include "asm/source/limits.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

Symbol& read_symbol(Session& session) { return session.symbols[session.parser.name()]; }

template <bool MayChange>
void set_symbol(Session& session) {
  const std::string_view name = session.parser.name();
  if (!MayChange && session.symbols.is_defined(name)) fail(name, "'{}' is already defined", name);
  session.parser.expect(',');
  assign_symbol(session, name);
}

template <Symbol::Binding Binding>
void set_binding(Session& session) {
  session.parser.list([&] { read_symbol(session).binding = Binding; });
}

template <uint8_t Visibility>
void set_visibility(Session& session) {
  session.parser.list([&] { read_symbol(session).visibility = Visibility; });
}

void set_type(Session& session) {
  Parser& parser = session.parser;
  Symbol& symbol = read_symbol(session);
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

void set_size(Session& session) {
  Symbol& symbol = read_symbol(session);
  session.parser.expect(',');
  const Term size = session.parser.expression();
  symbol.size = size.value;
  if (!size.is_constant())
    session.symbol_sizes.push_back({size, session.here(session.parser.last()), &symbol});
}

struct Variable {
  std::string_view name;
  uint32_t size;
  uint32_t alignment;
};

// `name, size` or `name, size, alignment`
Variable read_variable(Session& session, uint32_t alignment, bool gives_power = false) {
  Parser& parser = session.parser;
  const std::string_view name = parser.name();
  if (session.symbols.is_defined(name)) fail(name, "'{}' is already defined", name);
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
void declare_zeroed_variable(Session& session) {
  const Variable variable = read_variable(session, 1, true);
  Sections& sections = session.sections;
  sections.push();
  sections.select(".bss");
  sections.align(variable.alignment);
  Symbol& symbol = session.symbols.define_label(variable.name, sections.here());
  sections.grow(symbol.size = variable.size);
  sections.pop();
  symbol.type = STT_OBJECT;
  if (symbol.binding == Symbol::Binding::unstated) symbol.binding = Binding;
}

void declare_lds_variable(Session& session) {
  const Variable variable = read_variable(session, 4);
  const uint32_t offset =
      session.kernels.add_lds_variable(variable.name, variable.size, variable.alignment, session.here());
  session.symbols.assign(variable.name, constant_term(offset));
}

void declare_unplaced_lds_variable(Session& session) {
  const Variable variable = read_variable(session, 4);
  Symbol& symbol = session.symbols[variable.name];
  symbol.state = Symbol::State::lds;
  symbol.value = variable.alignment;
  symbol.size = variable.size;
  symbol.type = STT_OBJECT;
}

// For directives that only allow a linker to do more than it would without them.
void read_names(Session& session) {
  session.parser.list([&] { session.parser.name(); });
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

void assign_symbol(Session& session, std::string_view name) {
  if (name == ".") return advance_to(session);
  const Term value = session.parser.expression();
  session.parser.expect_end();
  session.symbols.assign(name, value);
}

std::span<const Directive> symbol_directives() { return kSymbolDirectives; }

}  // namespace gcn::as
