#include "emu/runtime/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "isa/object/symbol_name.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

using Parameter = isa::ArgumentMetadata;

constexpr uint32_t kMaxKernargBytes = 1U << 20;
/// Of a `local` argument whose type is not known: that of the widest DS access.
constexpr uint32_t kDefaultLocalAlignment = 16;

struct ParameterKind {
  std::string_view value_kind;
  std::string_view wanted;
};

/// In the order of Argument::Kind.
constexpr std::array<ParameterKind, 5> kParameterKinds = {{
    {"by_value", "a value (TYPE:VALUE or bytes:HEX)"},
    {"global_buffer", "a buffer (buf:...)"},
    {"dynamic_shared_pointer", "local memory (local:BYTES)"},
    {"image", "an image (given in a launch file)"},
    {"sampler", "a sampler (given in a launch file)"},
}};

std::string signature_of(const std::vector<Parameter>& parameters) {
  std::vector<std::string> words;
  for (const Parameter& parameter : parameters) {
    const std::string& type = parameter.type_name.empty() ? parameter.value_kind : parameter.type_name;
    const std::string space = parameter.type_name.ends_with('*') ? parameter.address_space + " " : "";
    words.push_back(space + type + (parameter.name.empty() ? "" : " " + parameter.name));
  }
  return fmt::format("({})", fmt::join(words, ", "));
}

void check_match(const PlacedArgument& placed, const Parameter& parameter) {
  const auto kind =
      std::find_if(kParameterKinds.begin(), kParameterKinds.end(),
                   [&](const ParameterKind& each) { return each.value_kind == parameter.value_kind; });
  if (kind == kParameterKinds.end()) {
    throw InputError(fmt::format("{} is a {}, which is not supported", placed.label, parameter.value_kind));
  }
  const auto given = kParameterKinds.begin() + static_cast<int>(placed.argument.kind);
  const size_t size = placed.kernarg_bytes().size();
  const bool is_raw_address = placed.argument.kind == Argument::Kind::value &&
                              parameter.value_kind == "global_buffer" && size == parameter.size;
  if (given != kind && !is_raw_address) {
    throw InputError(fmt::format("{} must be {}, not {}", placed.label, kind->wanted,
                                 given->wanted.substr(0, given->wanted.find(" ("))));
  }
  if (size != parameter.size) {
    const std::string type = parameter.type_name.empty() ? "" : fmt::format(" ({})", parameter.type_name);
    throw InputError(fmt::format("{} takes {} bytes{}, not {}", placed.label, parameter.size, type, size));
  }
}

template <class Number>
std::vector<std::byte> bytes_of_number(Number number) {
  return Argument::of_number(number).bytes;
}

}  // namespace

std::vector<std::byte> PlacedArgument::kernarg_bytes() const {
  switch (argument.kind) {
    case Argument::Kind::value: return argument.bytes;
    case Argument::Kind::local: return bytes_of_number(lds_offset);
    case Argument::Kind::buffer: return bytes_of_number(argument.buffer ? argument.buffer->address() : 0);
    default: return bytes_of_number(argument.descriptor->address());
  }
}

Placement place_arguments(const Program& program, const isa::Kernel& kernel, std::vector<Argument> arguments,
                          uint32_t dynamic_lds) {
  const std::vector<Parameter> parameters = program.parameters_of(kernel);
  // Hand-written metadata often leaves the parameters out. A compiler's always names its language.
  const bool declared = !parameters.empty() || (kernel.metadata && !kernel.metadata->language.empty());
  if (declared && arguments.size() != parameters.size()) {
    throw InputError(fmt::format("the kernel {}{} takes {} argument{}, but got {}",
                                 isa::plain_name(kernel.name), signature_of(parameters), parameters.size(),
                                 parameters.size() == 1 ? "" : "s", arguments.size()));
  }

  Placement placement{.lds_bytes =
                          uint64_t{kernel.descriptor.get(isa::kd::kGroupSegmentFixedSize)} + dynamic_lds};
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Parameter parameter = declared ? parameters[index] : Parameter{};
    PlacedArgument placed{std::move(arguments[index]), parameter.name, fmt::format("argument {}", index)};
    if (!placed.name.empty()) placed.label += fmt::format(" '{}'", placed.name);
    if (declared) check_match(placed, parameter);
    if (placed.argument.kind == Argument::Kind::value && parameter.value_kind == "global_buffer" &&
        parameter.size == sizeof(uint64_t))
      placed.bare_pointer = load_bytes<uint64_t>(placed.argument.bytes.data());

    if (placed.argument.kind == Argument::Kind::local) {
      const uint32_t alignment =
          parameter.pointee_align != 0 ? parameter.pointee_align : kDefaultLocalAlignment;
      const uint64_t offset = round_up(placement.lds_bytes, std::max<uint32_t>(alignment, sizeof(uint32_t)));
      placed.lds_offset = static_cast<uint32_t>(offset);
      placement.lds_bytes = offset + std::min(placed.argument.local_bytes, uint64_t{1} << 48);
    }

    const uint64_t size = placed.kernarg_bytes().size();
    const uint64_t alignment =
        placed.argument.kind == Argument::Kind::value ? placed.argument.alignment : size;
    const uint64_t offset = declared ? parameter.offset : round_up(placement.kernarg_bytes, alignment);
    if (offset + size > kMaxKernargBytes) {
      throw InputError(fmt::format("the arguments take more than {} bytes", kMaxKernargBytes));
    }
    placed.kernarg_offset = static_cast<uint32_t>(offset);
    placement.kernarg_bytes = std::max(placement.kernarg_bytes, static_cast<uint32_t>(offset + size));
    placement.arguments.push_back(std::move(placed));
  }
  return placement;
}

}  // namespace gcn::emu
