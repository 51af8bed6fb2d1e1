#include "asm/emit/metadata_packer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <msgpack/pack.hpp>
#include <optional>
#include <vector>

#include "asm/emit/metadata_schema.hpp"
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
  using YamlEvents::YamlEvents;

  std::string pack_document() {
    open_document();
    pack_node(schema::kDocument, 0);
    close_document();
    return std::move(out_.bytes);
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
    std::vector<Entry> entries;
    while (advance() != YAML_MAPPING_END_EVENT) {
      if (event().type != YAML_SCALAR_EVENT) reject("a key must be a plain word");
      Entry entry{std::string(scalar()), out_.bytes.size() - begin, 0};
      pack_string(entry.key, out_);
      advance();
      pack_node(schema::member_of(key, entry.key), depth + 1);
      entry.end = out_.bytes.size() - begin;
      entries.push_back(std::move(entry));
    }
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
    check_keys(key, entries, start);

    const std::string unsorted = out_.bytes.substr(begin);
    out_.bytes.resize(begin);
    out_.packer().pack_map(entries.size());
    for (const Entry& entry : entries) out_.bytes.append(unsorted, entry.begin, entry.end - entry.begin);
  }

  static void check_keys(const Key& map, const std::vector<Entry>& entries, const yaml_mark_t& start) {
    const auto twice = std::adjacent_find(entries.begin(), entries.end(),
                                          [](const Entry& a, const Entry& b) { return a.key == b.key; });
    if (twice != entries.end()) reject(start, fmt::format("the key {} is given twice", twice->key));
    std::vector<std::string_view> missing;
    for (const Key* key = map.members; key != nullptr && key->is_required; ++key) {
      const auto gives_key = [&](const Entry& entry) { return entry.key == key->name; };
      if (std::none_of(entries.begin(), entries.end(), gives_key)) missing.push_back(key->name);
    }
    if (!missing.empty())
      reject(start, fmt::format("this part of {} lacks {}", map.name, fmt::join(missing, ", ")));
  }

  PackedBytes out_;
};

}  // namespace

std::string pack_metadata(std::string_view yaml) { return MetadataPacker(yaml).pack_document(); }

bool reads_as_string(std::string_view scalar) {
  return !yaml_unsigned(scalar) && !yaml_boolean(scalar).has_value() && !yaml_real(scalar);
}

}  // namespace gcn::as
