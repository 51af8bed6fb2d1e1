// The command `x`.
#include <algorithm>

#include "emu/debug/error.hpp"
#include "emu/debug/session/named_memory.hpp"
#include "emu/debug/terminal/commands.hpp"
#include "emu/debug/terminal/views.hpp"
#include "isa/support/number.hpp"

namespace gcn::debug {
namespace {

constexpr uint64_t kMaxExamined = 65536;

Examination with_letters(Examination how, std::string_view letters) {
  const size_t digits = std::min(letters.find_first_not_of("0123456789"), letters.size());
  how.count = digits == 0 ? 1 : parse_unsigned(letters.substr(0, digits), 1, kMaxExamined);
  for (const char letter : letters.substr(digits)) {
    if (const size_t size = std::string_view("bhwg").find(letter); size != std::string_view::npos) {
      how.unit = 1U << size;
    } else if (letter == 'i' || letter == 's' || format_for_letter(letter)) {
      how.format = letter;
    } else {
      throw Error("'{}' is neither a format (d u x z t f c i s) nor a size (b h w g)", letter);
    }
  }
  const bool has_size = letters.find_first_of("bhwg") != std::string_view::npos;
  if (how.format == 'c' && !has_size) how.unit = 1;
  if (how.format == 'f' && how.unit == 1) {
    if (has_size) throw Error("there is no float of one byte");
    how.unit = 4;
  }
  return how;
}

Location location_meant(Context& context, std::string_view expression, bool wants_code) {
  Session& session = context.session;
  Value value = session.locate(expression, session.focus());
  const bool is_in_memory = value.location && !is_register(value.location->space);
  const bool is_shared_word =
      is_in_memory && value.type->is(Type::Kind::bits) && value.location->space != Space::global;
  if (is_in_memory && (!value.type->is_scalar() || is_shared_word)) return *value.location;

  const Reading reading = session.read(expression);
  const LaneValue& first = reading.values.front();
  if (!first.value) throw Error("{}", first.problem);
  if (reading.is_per_lane)
    throw Error("'{}' differs from lane to lane; choose one with 'lane N'", expression);
  const Type& type = *first.value->type;
  if (!type.is(Type::Kind::pointer) && !type.is_integer())
    throw Error("a '{}' is not an address", name_of(type));
  const uint64_t address = first.value->raw_bits();
  if (type.is(Type::Kind::pointer)) return context.debuggee().resolve({type.space, address});
  if ((wants_code || type.reads_best_in_hex) && context.symbols().code_around(address).contains(address)) {
    return {Space::global, context.debuggee().launch().module().to_guest(address)};
  }
  return context.debuggee().resolve(
      {address < context.debuggee().dispatch().target.lds_per_unit && !wants_code ? Space::lds
                                                                                  : Space::global,
       address});
}

std::string address_label(const Context& context, const Location& location,
                          const std::vector<NamedMemory>& named) {
  const emu::Module& module = context.debuggee().launch().module();
  if (location.space == Space::global && module.holds(location.address))
    return context.symbols().describe(module.to_object(location.address));
  std::string label = fmt::format("{:#x}", location.address);
  if (location.space != Space::global) {
    label = fmt::format("{}[{}]",
                        location.space == Space::lds   ? "lds"
                        : location.space == Space::gds ? "gds"
                                                       : "private",
                        location.address);
  }
  for (const NamedMemory& memory : named) {
    if (location.address < memory.begin() || location.address >= memory.end()) continue;
    const uint64_t offset = location.address - memory.begin();
    return fmt::format("{} <{}{}>", label, memory.name, offset == 0 ? "" : fmt::format("+{}", offset));
  }
  return label;
}

/// These three give the place after what they showed.
Location show_instructions(Context& context, Location at, uint64_t count) {
  const emu::Module& module = context.debuggee().launch().module();
  if (at.space != Space::global) throw Error("instructions are in the code object only");
  uint64_t address = context.debuggee().instruction_address(at.address);
  for (; count > 0 && context.symbols().code_around(address).contains(address); --count) {
    const CodeLine instruction = context.debuggee().disassemble({address, address + 1}).front();
    show_instruction(context, instruction);
    address += instruction.size;
  }
  return {Space::global, module.to_guest(address)};
}

Value unit_at(Context& context, const Location& at, unsigned size) {
  WaveEnvironment names = context.session.environment(context.session.focus());
  return load(Value::at(builtin_type(fmt::format("b{}", 8 * size)), at), names);
}

Location show_strings(Context& context, Location at, uint64_t count) {
  constexpr size_t kLongestString = 200;
  for (; count > 0; --count) {
    const std::string label = address_label(context, at, {});
    std::string text;
    bool has_ended = false;
    for (; !has_ended && text.size() < kLongestString; at = at + 1) {
      const auto code = static_cast<uint8_t>(unit_at(context, at, 1).raw_bits());
      has_ended = code == 0;
      if (!has_ended)
        text += code >= ' ' && code <= '~' ? std::string(1, static_cast<char>(code))
                                           : fmt::format("\\{:03o}", code);
    }
    context.say("{}:\t\"{}\"{}", label, text, has_ended ? "" : "...");
  }
  return at;
}

Location show_units(Context& context, Location at, const Examination& how) {
  const WaveId wave = context.session.focus().wave;
  std::vector<NamedMemory> named;
  if (at.space == Space::lds) named = lds_variables(context.session, wave);
  if (at.space == Space::global) named = buffers(context.session, wave);
  const Format format = how.format == 'x' ? Format::padded_hex : *format_for_letter(how.format);
  const uint64_t per_row = std::min(8U, 16 / how.unit);
  for (uint64_t done = 0; done < how.count; done += per_row) {
    std::string row = address_label(context, at, named) + ":";
    for (uint64_t i = done; i < std::min(how.count, done + per_row); ++i, at = at + how.unit) {
      try {
        row += "\t" + format_value(unit_at(context, at, how.unit), format);
      } catch (const Error&) {
        if (i > done) context.say("{}", row);
        throw;
      }
    }
    context.say("{}", row);
  }
  return at;
}

}  // namespace

void examine(Context& context, const Request& request) {
  Examination how = context.examination;
  if (!request.letters.empty() || !request.text.empty()) how = with_letters(how, request.letters);
  if (!request.text.empty()) how.next = location_meant(context, request.text, how.format == 'i');
  if (!how.next) throw Error("say what to examine, such as 'x/8d lds[0]'");
  if (how.next->space == Space::scratch && !context.session.focus().lane)
    throw Error("each lane has its own private memory; choose one with 'lane N'");
  how.next = how.format == 'i'   ? show_instructions(context, *how.next, how.count)
             : how.format == 's' ? show_strings(context, *how.next, how.count)
                                 : show_units(context, *how.next, how);
  context.examination = how;
}

}  // namespace gcn::debug
