// `.reg` and `.arg`: names for registers, and for a kernel's arguments. llvm-mc has neither.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "asm/directives/directive.hpp"
#include "asm/source/limits.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

// They stand alone among the operands, as a register does.
constexpr std::string_view kBareModifiers[] = {"a16",
                                               "addr64",
                                               "clamp",
                                               "compr",
                                               "d16",
                                               "da",
                                               "done",
                                               "gds",
                                               "glc",
                                               "high",
                                               "idxen",
                                               "lds",
                                               "lwe",
                                               "nt",
                                               "off",
                                               "offen",
                                               "r128",
                                               "row_mirror",
                                               "row_half_mirror",
                                               "sc0",
                                               "sc1",
                                               "slc",
                                               "tfe",
                                               "unorm",
                                               "vm",
                                               "p0",
                                               "p10",
                                               "p20"};

void name_registers(Pass& pass) {
  Parser& parser = pass.parser;
  const std::string_view name = parser.plain_name();
  if (pass.symbols.is_defined(name)) fail(name, "'{}' is already a symbol", name);
  if (std::ranges::count(kBareModifiers, to_lower(name)) != 0)
    fail(name, "instructions use '{}' as a modifier; choose another name", name);
  parser.expect(',');
  const std::span<Operand> operands = parser.operands();
  const Operand* named =
      operands.size() == 1 && operands[0].kind == Operand::Kind::reg ? operands.data() : nullptr;
  if (named == nullptr || named->negated || named->absolute || named->reg.file == RegisterFile::special ||
      named->reg.file == RegisterFile::ttmp) {
    fail(operands.empty() ? name : operands[0].text, "expected numbered registers, such as v5 or s[4:7]");
  }
  if (named->reg.count > UINT8_MAX) fail(named->text, "a name can stand for at most {} registers", UINT8_MAX);
  pass.name_scopes.declare(std::string(name), named->reg);
  parser.register_names().insert_or_assign(std::string(name), named->reg);
}

void forget_names(Pass& pass) {
  pass.parser.list([&] {
    const std::string name(pass.parser.name());
    if (pass.parser.register_names().erase(name) == 0)
      fail(pass.parser.last(), "no '.reg' has given this name");
    pass.name_scopes.forget(name);
  });
}

struct ArgumentType {
  std::string_view name;
  std::string_view in_opencl;
  uint32_t size;
};

constexpr ArgumentType kArgumentTypes[] = {{"i8", "char", 1},    {"u8", "uchar", 1},  {"i16", "short", 2},
                                           {"u16", "ushort", 2}, {"i32", "int", 4},   {"u32", "uint", 4},
                                           {"i64", "long", 8},   {"u64", "ulong", 8}, {"f16", "half", 2},
                                           {"f32", "float", 4},  {"f64", "double", 8}};

const ArgumentType& argument_type_named(std::string_view name) {
  const ArgumentType* found = std::ranges::find(kArgumentTypes, to_lower(name), &ArgumentType::name);
  if (found != std::end(kArgumentTypes)) return *found;
  fail(name, "expected a type: u8 to u64, i8 to i64, f16 to f64, buf:TYPE, local:TYPE or bytes:SIZE");
}

// In the words of gcnemu's --arg.
void declare_argument(Pass& pass) {
  constexpr uint32_t kWidestAlignment = 16;
  Parser& parser = pass.parser;
  const std::string_view name = parser.plain_name();
  parser.expect(',');
  isa::ArgumentMetadata argument{.name = std::string(name), .value_kind = "by_value"};
  const bool is_buffer = parser.accept_word("buf");
  if (is_buffer || parser.accept_word("local")) {
    const ArgumentType* element = parser.accept(':') ? &argument_type_named(parser.name()) : nullptr;
    argument.type_name = fmt::format("{}*", element != nullptr ? element->in_opencl : "void");
    argument.size = is_buffer ? sizeof(uint64_t) : sizeof(uint32_t);
    argument.value_kind = is_buffer ? "global_buffer" : "dynamic_shared_pointer";
    argument.address_space = is_buffer ? "global" : "local";
    if (!is_buffer) argument.pointee_align = element != nullptr ? element->size : kWidestAlignment;
  } else if (parser.accept_word("bytes")) {
    parser.expect(':');
    argument.size = parser.constant("the size", 1, kMaxKernargBytes);
  } else {
    const ArgumentType& type = argument_type_named(parser.name());
    argument.type_name = type.in_opencl;
    argument.size = type.size;
  }
  uint32_t alignment = 1U << std::countr_zero(argument.size | kWidestAlignment);
  if (parser.accept(',')) alignment = parser.constant("the alignment", 1, kMaxKernargBytes);
  if (!std::has_single_bit(alignment)) fail(parser.last(), "the alignment must be a power of two");
  pass.symbols.assign(name,
                      constant_term(pass.metadata.add_argument(std::move(argument), alignment, pass.here())));
}

constexpr Directive kDeclarationDirectives[] = {
    {".reg", name_registers},
    {".unreg", forget_names},
    {".arg", declare_argument},
};

}  // namespace

std::span<const Directive> declaration_directives() { return kDeclarationDirectives; }

}  // namespace gcn::as
