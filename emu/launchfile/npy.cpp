#include "emu/launchfile/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kNpyLengthOffset = kNpyMagic.size() + 2;
constexpr size_t kNpyDataAlignment = 64;

/// What follows a key of the header, which is a Python dictionary.
std::string_view header_value(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) throw InputError(fmt::format("its header has no '{}'", key));
  return trim(header.substr(colon + 1));
}

/// Without the quotes or brackets around it.
std::string_view enclosed(std::string_view text, char close) {
  const size_t end = text.find(close, 1);
  if (end == std::string_view::npos) throw InputError("its header is damaged");
  return text.substr(1, end - 1);
}

/// Such as "<f4".
std::string_view descriptor_in(std::string_view header) {
  const std::string_view value = header_value(header, "descr");
  if (value.starts_with('\'') || value.starts_with('"')) return enclosed(value, value.front());
  throw InputError("it holds records; save their bytes with .view(numpy.uint8)");
}

std::string descriptor_of(ElementType type) {
  return fmt::format("{}{}{}", size_of(type) == 1 ? '|' : '<', name_of(type).front(), size_of(type));
}

ElementType type_of_descriptor(std::string_view descriptor) {
  if (descriptor == "|b1") return ElementType::u8;
  // As ml_dtypes saves its narrow floats.
  if (descriptor.ends_with("V1") || descriptor == "<f1") return ElementType::u8;
  if (descriptor.ends_with("V2")) return ElementType::u16;
  if (descriptor.size() == 3) {
    const std::string name = fmt::format("{}{}", descriptor[1], (descriptor[2] - '0') * 8);
    if (const std::optional<ElementType> type = find_element_type(name)) return *type;
  }
  throw InputError(fmt::format("its type '{}' is no integer or float of up to 64 bits", descriptor));
}

std::vector<uint64_t> shape_in(std::string_view header) {
  std::vector<uint64_t> shape;
  for (const std::string_view extent : split(enclosed(header_value(header, "shape"), ')'), ',')) {
    if (!trim(extent).empty()) shape.push_back(parse_unsigned(extent, 0, Values::kMaxBytes));
  }
  return shape;
}

/// In floating point, where no shape overflows and every real size is exact.
double elements_in(std::span<const uint64_t> shape) {
  double count = 1;
  for (const uint64_t extent : shape) count *= static_cast<double>(extent);
  return count;
}

}  // namespace

bool is_npy_name(std::string_view name) { return to_lower(name).ends_with(".npy"); }

NpyArray parse_npy(std::span<const uint8_t> bytes) {
  const std::string_view file(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (!file.starts_with(kNpyMagic) || file.size() < kNpyLengthOffset + sizeof(uint32_t)) {
    throw InputError("not a .npy file; for raw bytes, use buf:TYPE:FILE");
  }
  const bool is_short = file[kNpyMagic.size()] == 1;
  const size_t header_begin = kNpyLengthOffset + (is_short ? sizeof(uint16_t) : sizeof(uint32_t));
  const size_t header_size =
      load_bytes<uint32_t>(&file[kNpyLengthOffset]) & (is_short ? UINT16_MAX : UINT32_MAX);
  if (header_size > file.size() - header_begin) throw InputError("its header is cut short");
  const std::string_view header = file.substr(header_begin, header_size);

  const std::string_view descriptor = descriptor_in(header);
  NpyArray array{{type_of_descriptor(descriptor)}, shape_in(header)};
  if (header_value(header, "fortran_order").starts_with("True")) {
    throw InputError("it is in Fortran order; save it through numpy.ascontiguousarray");
  }
  const auto data = std::as_bytes(bytes.subspan(header_begin + header_size));
  const size_t width = size_of(array.values.type);
  const double expected = elements_in(array.shape) * static_cast<double>(width);
  if (expected != static_cast<double>(data.size())) {
    throw InputError(fmt::format("its shape needs {} bytes of data, but it has {}", expected, data.size()));
  }
  array.values.bytes.assign(data.begin(), data.end());
  for (size_t at = 0; descriptor.front() == '>' && at < data.size(); at += width) {
    std::reverse(array.values.bytes.data() + at, array.values.bytes.data() + at + width);
  }
  return array;
}

NpyArray read_npy(const std::filesystem::path& path) {
  const std::vector<uint8_t> bytes = read_file(path, Values::kMaxBytes);
  try {
    return parse_npy(bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

OutputFile npy_file(const std::filesystem::path& path, const Values& values,
                    const std::optional<NpyShape>& wanted) {
  const uint64_t count = values.bytes.size() / size_of(values.type);
  const NpyShape shape =
      wanted && elements_in(*wanted) == static_cast<double>(count) ? *wanted : NpyShape{count};
  std::string dictionary = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                       descriptor_of(numpy_type_of(values.type)), fmt::join(shape, ", "),
                                       shape.empty() ? "" : ",");
  const size_t begin = kNpyLengthOffset + sizeof(uint16_t);
  dictionary.resize(round_up(begin + dictionary.size() + 1, kNpyDataAlignment) - begin, ' ');
  dictionary.back() = '\n';

  std::vector<uint8_t> header(kNpyMagic.begin(), kNpyMagic.end());
  append_bytes(header, std::array<uint8_t, 2>{1, 0});
  append_bytes(header, static_cast<uint16_t>(dictionary.size()));
  return {path, std::string(header.begin(), header.end()) + dictionary,
          std::span(values.bytes).first(count * size_of(values.type))};
}

void write_npy(const std::filesystem::path& path, const Values& values) {
  const OutputFile file = npy_file(path, values);
  write_files({&file, 1});
}

}  // namespace gcn::emu
