#include "emu/launchfile/argument_spec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <random>
#include <string>
#include <utility>

#include "emu/launchfile/npy.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

constexpr size_t kLongestVector = 16;

/// The text before and after the first colon.
std::pair<std::string_view, std::string_view> cut_at_colon(std::string_view text) {
  const size_t colon = text.find(':');
  return {trim(text.substr(0, colon)), colon == std::string_view::npos ? "" : text.substr(colon + 1)};
}

std::vector<Element> parse_list(ElementType type, std::string_view text) {
  std::vector<Element> values;
  for (const std::string_view item : split(text, ',')) values.push_back(Element::parse(type, item));
  return values;
}

TypedArgument value_argument(ElementType type, std::string_view text) {
  std::vector<Element> elements = parse_list(type, text);
  // As in OpenCL C, a vector of three takes the room of four, and a vector is aligned to its size.
  if (elements.size() == 3) elements.push_back({type});
  const Values values = Values::of(type, elements);
  const bool is_vector =
      std::has_single_bit(values.size()) && values.size() <= kLongestVector && bits_of(type) >= 8;
  return {Argument::of_value(values.bytes, is_vector ? values.bytes.size() : size_of(type)), type};
}

TypedArgument struct_argument(std::string_view hex) {
  if (equals_ignoring_case(hex.substr(0, 2), "0x")) hex.remove_prefix(2);
  const bool is_hex = std::all_of(hex.begin(), hex.end(), [](unsigned char c) { return std::isxdigit(c); });
  if (hex.empty() || hex.size() % 2 != 0 || !is_hex) {
    throw InputError("give two hexadecimal digits for each byte, in the order of memory");
  }
  std::vector<std::byte> bytes;
  for (size_t at = 0; at < hex.size(); at += 2) {
    bytes.push_back(static_cast<std::byte>(std::stoi(std::string(hex.substr(at, 2)), nullptr, 16)));
  }
  // A struct's size is a multiple of its alignment.
  const uint32_t alignment = 1U << std::countr_zero(bytes.size() | sizeof(uint64_t));
  return {Argument::of_value(bytes, alignment)};
}

/// Integers take all their values, and floats lie in [0, 1).
Element random_element(ElementType type, uint64_t bits) {
  if (!is_float(type)) return Element::from_integer(type, static_cast<int64_t>(bits));
  // The smallest formats run out of exponents, and would round up to 1.
  const int precision = static_cast<int>(precision_of(type)) - (bits_of(type) < 8 ? 1 : 0);
  return Element::from_real(type, std::ldexp(static_cast<double>(bits >> (64 - precision)), -precision));
}

template <class Generate>
void generate_elements(std::span<std::byte> bytes, ElementType type, Generate element_at) {
  for (size_t index = 0, count = count_in(type, bytes.size()); index < count; ++index)
    element_at(index).store(bytes, index);
}

void fill_buffer(Buffer& buffer, ElementType type, const std::string& fill, uint64_t seed) {
  if (fill == "undefined") return;
  buffer.mark_initialised(0, buffer.size());
  if (fill.empty() || fill == "zeros") return;
  if (fill == "iota") {
    generate_elements(buffer.bytes(), type,
                      [&](size_t index) { return Element::from_integer(type, static_cast<int64_t>(index)); });
  } else if (fill == "random") {
    std::mt19937_64 generator(seed);
    generate_elements(buffer.bytes(), type, [&](size_t) { return random_element(type, generator()); });
  } else if (std::isalpha(static_cast<unsigned char>(fill.front())) != 0 && !fill.starts_with("inf") &&
             !fill.starts_with("nan")) {
    throw InputError("the fill must be zeros, iota, random, undefined, a value or a list of values");
  } else {
    const std::vector<Element> list = parse_list(type, fill);
    if (list.size() > count_in(type, buffer.size())) {
      throw InputError(
          fmt::format("it lists {} values for {} elements", list.size(), count_in(type, buffer.size())));
    }
    generate_elements(buffer.bytes(), type, [&](size_t index) { return list[index % list.size()]; });
  }
}

struct BufferPlace {
  Device& device;
  std::optional<uint64_t> address;

  std::shared_ptr<Buffer> allocate(uint64_t size) const {
    return address ? std::make_shared<Buffer>(device, Buffer::At{*address}, size, "a buffer")
                   : std::make_shared<Buffer>(device, size, "a buffer");
  }
};

TypedArgument buffer_holding(const BufferPlace& place, std::span<const std::byte> bytes, ElementType type) {
  auto buffer = place.allocate(bytes.size());
  buffer->write(0, bytes);
  return {Argument::of_buffer(std::move(buffer)), type};
}

TypedArgument npy_buffer(const BufferPlace& place, const std::filesystem::path& path,
                         std::optional<ElementType> type) {
  const NpyArray array = read_npy(path);
  if (type && numpy_type_of(*type) != array.values.type) {
    throw InputError(fmt::format("the file holds {}, not {}", name_of(array.values.type), name_of(*type)));
  }
  TypedArgument typed = buffer_holding(place, array.values.bytes, type.value_or(array.values.type));
  typed.shape = array.shape;
  return typed;
}

TypedArgument raw_buffer(const BufferPlace& place, const std::filesystem::path& path, ElementType type) {
  const std::vector<uint8_t> bytes = read_file(path, Values::kMaxBytes);
  if (bytes.size() % size_of(type) != 0) {
    throw InputError(
        fmt::format("the file's {} bytes are no whole number of {}", bytes.size(), name_of(type)));
  }
  return buffer_holding(place, std::as_bytes(std::span(bytes)), type);
}

TypedArgument buffer_argument(std::string_view text, const BufferPlace& place,
                              const std::filesystem::path& directory, uint64_t seed) {
  const auto [type_name, rest] = cut_at_colon(text);
  if (is_npy_name(text)) {
    const std::optional<ElementType> type = find_element_type(type_name);
    return npy_buffer(place, directory / (type ? rest : text), type);
  }
  if (rest.empty()) throw InputError("a buffer is buf:TYPE:COUNT[:FILL], buf:FILE.npy or buf:TYPE:FILE");
  const ElementType type = element_type_named(type_name);
  const auto [count, fill] = cut_at_colon(rest);
  if (!is_decimal(count) && !equals_ignoring_case(count.substr(0, 2), "0x")) {
    std::error_code ignored;
    if (rest == "-" || std::filesystem::exists(directory / rest, ignored)) {
      return raw_buffer(place, directory / rest, type);
    }
    throw InputError(fmt::format("'{}' is neither a count, such as 1024, nor a file that exists", rest));
  }
  const uint64_t elements = parse_unsigned(count, 0, Values::kMaxBytes / size_of(type));
  auto buffer = place.allocate(size_of(type, elements));
  fill_buffer(*buffer, type, to_lower(trim(fill)), seed);
  return {Argument::of_buffer(std::move(buffer)), type};
}

}  // namespace

std::string_view data_file_in(std::string_view spec) {
  const auto [kind, text] = cut_at_colon(spec);
  const auto [type_name, rest] = cut_at_colon(text);
  if (!equals_ignoring_case(kind, "buf")) return {};
  return find_element_type(type_name) ? rest : text;
}

TypedArgument make_argument(std::string_view spec, Device& device, const std::filesystem::path& directory,
                            uint64_t seed, std::optional<uint64_t> address) {
  const auto [head, rest] = cut_at_colon(spec);
  const std::string kind = to_lower(head);
  try {
    if (kind == "null" && rest.empty()) return {Argument::of_buffer(nullptr)};
    if (rest.empty()) throw InputError("it must be TYPE:VALUE, buf:..., local:BYTES, bytes:HEX or null");
    if (kind == "buf") return buffer_argument(rest, {device, address}, directory, seed);
    if (kind == "local") return {Argument::of_local(parse_unsigned(rest, 0, UINT32_MAX)), ElementType::u32};
    if (kind == "bytes") return struct_argument(trim(rest));
    return value_argument(element_type_named(head), rest);
  } catch (const InputError& error) {
    constexpr size_t kMostShown = 80;
    throw InputError(fmt::format("bad argument '{}': {}", spec.substr(0, kMostShown), error.what()));
  }
}

}  // namespace gcn::emu
