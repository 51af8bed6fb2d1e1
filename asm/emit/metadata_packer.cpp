#include "asm/emit/metadata_packer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <msgpack/pack.hpp>
#include <optional>
#include <vector>

#include "asm/emit/metadata_schema.hpp"
#include "isa/object/code_object.hpp"
#include "isa/object/yaml_events.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

using schema::Key;

struct PackedBytes {
  std::string bytes;

  void write(const char* data, size_t size) { bytes.append(data, size); }
  msgpack::packer<PackedBytes> packer() { return *this; }
};

std::optional<uint64_t> yaml_unsigned(std::string_view text) {
  int base = text.size() > 1 && text[0] == '0' ? 8 : 10;
  if (base == 8 && text[1] > '9') {
    const char prefix = to_lower(text[1]);
    if (prefix != 'x' && prefix != 'b' && prefix != 'o') return std::nullopt;
    base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 8;
    text.remove_prefix(2);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<bool> yaml_boolean(std::string_view text) {
  const auto is = [&](std::string_view word) { return equals_ignoring_case(text, word); };
  if (is("true") || is("y") || is("yes") || is("on")) return true;
  if (is("false") || is("n") || is("no") || is("off")) return false;
  return std::nullopt;
}

std::optional<double> yaml_real(std::string_view text) {
  const std::string terminated(text);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  return !text.empty() && *end == '\0' ? std::optional(value) : std::nullopt;
}

bool pack_integer(std::string_view text, PackedBytes& out) {
  const bool is_negative = text.starts_with('-');
  const std::optional<uint64_t> magnitude = yaml_unsigned(text.substr(is_negative));
  if (magnitude && is_negative) out.packer().pack_int64(static_cast<int64_t>(-*magnitude));
  if (magnitude && !is_negative) out.packer().pack_uint64(*magnitude);
  return magnitude.has_value();
}

bool pack_boolean(std::string_view text, PackedBytes& out) {
  const std::optional<bool> value = yaml_boolean(text);
  if (value) *value ? out.packer().pack_true() : out.packer().pack_false();
  return value.has_value();
}

bool pack_real(std::string_view text, PackedBytes& out) {
  const std::optional<double> value = yaml_real(text);
  if (value) out.packer().pack_float(static_cast<float>(*value));
  return value.has_value();
}

void pack_string(std::string_view text, PackedBytes& out) {
  out.packer().pack_str(text.size()).pack_str_body(text.data(), text.size());
}

// Packs straight from libyaml's events: compiled code has megabytes of metadata, and a tree of it
// would take more time and memory than all the instructions.
class MetadataPacker : private isa::YamlEvents {
 public:
  MetadataPacker(std::string_view yaml, const MetadataDefaults* defaults)
      : YamlEvents(yaml), defaults_(defaults) {}

  PackedMetadata pack_document(const Key& root) {
    open_document();
    pack_node(root, 0);
    close_document();
    result_.bytes = std::move(out_.bytes);
    return std::move(result_);
  }

 private:
  struct Entry {
    std::string key;
    size_t begin;
    size_t end;
  };

  bool is_left_empty() const {
    return scalar().empty() && event().data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  }

  void pack_node(const Key& key, size_t depth) {
    limit_depth(depth);
    const auto is_expected = [&](bool by_schema, yaml_event_type_t type) {
      return (key.type == schema::Type::any || by_schema) && event().type == type;
    };
    const bool is_list = key.length != schema::kScalar, is_map = !is_list && key.type == schema::Type::map;
    if (is_expected(is_list, YAML_SEQUENCE_START_EVENT)) return pack_list(key, depth);
    if (is_expected(is_list, YAML_SCALAR_EVENT) && key.length <= 0 && is_left_empty()) {
      out_.packer().pack_array(0);
      return;
    }
    if (is_expected(is_map, YAML_MAPPING_START_EVENT)) return pack_map(key, depth);
    if (is_expected(!is_list && !is_map, YAML_SCALAR_EVENT)) return pack_scalar(key);
    reject(fmt::format("{} must be {}", key.name,
                       is_list  ? "a list"
                       : is_map ? "a map of keys"
                                : "one value"));
  }

  void pack_scalar(const Key& key) {
    const std::string_view text = scalar();
    const auto* tag = reinterpret_cast<const char*>(event().data.scalar.tag);
    if (key.type == schema::Type::integer) {
      if (!pack_integer(text, out_)) reject(fmt::format("{} must be an integer, not '{}'", key.name, text));
    } else if (key.type == schema::Type::boolean) {
      if (!pack_boolean(text, out_))
        reject(fmt::format("{} must be true or false, not '{}'", key.name, text));
    } else if (!key.choices.empty() && std::count(key.choices.begin(), key.choices.end(), text) == 0) {
      const std::string hint = did_you_mean(text, key.choices);
      reject(fmt::format("'{}' is not a {}{}", text, key.name,
                         hint.empty() ? fmt::format("; there are {}", fmt::join(key.choices, ", ")) : hint));
    } else if (tag != nullptr && tag == std::string_view("!nil")) {
      out_.packer().pack_nil();
    } else if (key.type == schema::Type::string || (tag != nullptr && tag == std::string_view("!str")) ||
               !(pack_integer(text, out_) || pack_boolean(text, out_) || pack_real(text, out_))) {
      pack_string(text, out_);
    }
  }

  void pack_list(const Key& key, size_t depth) {
    const yaml_mark_t start = event().start_mark;
    const size_t begin = out_.bytes.size();
    Key item = key;
    item.length = schema::kScalar;
    int count = 0;
    for (; advance() != YAML_SEQUENCE_END_EVENT; ++count) pack_node(item, depth + 1);
    if (key.length > 0 && count != key.length) {
      reject(start, fmt::format("{} must have {} numbers, not {}", key.name, key.length, count));
    }
    PackedBytes header;
    header.packer().pack_array(count);
    out_.bytes.insert(begin, header.bytes);
  }

  void pack_map(const Key& key, size_t depth) {
    const yaml_mark_t start = event().start_mark;
    const size_t begin = out_.bytes.size();
    const bool is_kernel = key.members == schema::kKernel;
    if (is_kernel) result_.kernels.emplace_back();
    std::vector<Entry> entries;
    uint64_t argument_end = 0;
    while (advance() != YAML_MAPPING_END_EVENT) {
      if (event().type != YAML_SCALAR_EVENT) reject("a key must be a plain word");
      Entry entry{std::string(scalar()), out_.bytes.size() - begin, 0};
      const Key member = schema::member_of(key, entry.key);
      const bool is_number =
          advance() == YAML_SCALAR_EVENT && member.type == schema::Type::integer && member.is_required;
      if (is_number && is_kernel && scalar() == "auto") continue;
      if (is_kernel) note_in_kernel(member, is_number);
      if (is_number && key.members == schema::kArgument) argument_end += yaml_unsigned(scalar()).value_or(0);
      pack_string(entry.key, out_);
      pack_node(member, depth + 1);
      entry.end = out_.bytes.size() - begin;
      entries.push_back(std::move(entry));
    }
    // An argument's two required numbers are its offset and its size.
    if (key.members == schema::kArgument && !result_.kernels.empty()) {
      std::optional<uint64_t>& end = result_.kernels.back().arguments_end;
      end = std::max(end.value_or(0), argument_end);
    }
    const bool takes_defaults = is_kernel || key.members == schema::kRoot;
    if (takes_defaults && defaults_ != nullptr)
      add_defaults(key, is_kernel ? defaults_->of_kernel(result_.kernels.back()) : defaults_->of_document,
                   begin, entries);
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
    check_keys(key, entries, start, takes_defaults && defaults_ == nullptr);

    const std::string unsorted = out_.bytes.substr(begin);
    out_.bytes.resize(begin);
    out_.packer().pack_map(entries.size());
    for (const Entry& entry : entries) out_.bytes.append(unsorted, entry.begin, entry.end - entry.begin);
  }

  // At the first event of the value.
  void note_in_kernel(const Key& member, bool is_number) {
    StatedKernel& kernel = result_.kernels.back();
    const yaml_mark_t& place = event().start_mark;
    if (const auto value = is_number ? yaml_unsigned(scalar()) : std::nullopt)
      kernel.numbers.push_back({member.name, *value, place.line, place.column});
    if (member.name == ".args") kernel.arguments_end = 0;
    if (event().type != YAML_SCALAR_EVENT) return;
    if (member.name == ".symbol") kernel.symbol = scalar();
    if (member.name == ".name" && kernel.symbol.empty())
      kernel.symbol = std::string(scalar()).append(isa::kDescriptorSuffix);
  }

  void add_defaults(const Key& map, const MetadataValues& values, size_t begin, std::vector<Entry>& entries) {
    for (const auto& [name, yaml] : values) {
      if (std::ranges::count(entries, name, &Entry::key) != 0) continue;
      const size_t start = out_.bytes.size() - begin;
      pack_string(name, out_);
      out_.bytes += MetadataPacker(yaml, nullptr).pack_document(schema::member_of(map, name)).bytes;
      entries.push_back({std::string(name), start, out_.bytes.size() - begin});
    }
  }

  void check_keys(const Key& map, const std::vector<Entry>& entries, const yaml_mark_t& start,
                  bool may_lack_keys) {
    const auto twice = std::adjacent_find(entries.begin(), entries.end(),
                                          [](const Entry& a, const Entry& b) { return a.key == b.key; });
    if (twice != entries.end()) reject(start, fmt::format("the key {} is given twice", twice->key));
    std::vector<std::string_view> missing;
    for (const Key* key = map.members; key != nullptr && key->is_required; ++key) {
      const auto gives_key = [&](const Entry& entry) { return entry.key == key->name; };
      if (std::none_of(entries.begin(), entries.end(), gives_key)) missing.push_back(key->name);
    }
    if (missing.empty()) return;
    result_.needs_defaults = true;
    if (may_lack_keys) return;
    const bool is_kernel = map.members == schema::kKernel;
    reject(start, fmt::format("this part of {} lacks {}{}", map.name, fmt::join(missing, ", "),
                              is_kernel ? ", and names no '.amdhsa_kernel' to take that from" : ""));
  }

  const MetadataDefaults* defaults_;
  PackedMetadata result_;
  PackedBytes out_;
};

}  // namespace

PackedMetadata pack_metadata(std::string_view yaml, const MetadataDefaults* defaults) {
  return MetadataPacker(yaml, defaults).pack_document(schema::kDocument);
}

bool reads_as_string(std::string_view scalar) {
  return !yaml_unsigned(scalar) && !yaml_boolean(scalar).has_value() && !yaml_real(scalar);
}

}  // namespace gcn::as
