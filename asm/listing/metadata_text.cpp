#include "asm/listing/metadata_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "asm/emit/metadata_packer.hpp"
#include "asm/emit/metadata_schema.hpp"
#include "isa/object/document.hpp"

namespace gcn::listing {
namespace {

namespace schema = as::schema;
using isa::Document;
using Kind = Document::Kind;

constexpr size_t kMaxYamlIndent = 100;
constexpr size_t kMaxYamlKeyLength = 100;  // YAML allows 1024 letters, and an escape takes ten.

bool is_word(std::string_view text) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  const auto is_part = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '.'; };
  return std::any_of(text.begin(), text.end(), is_letter) && std::all_of(text.begin(), text.end(), is_part) &&
         !text.starts_with(".end_");
}

// Takes one character off `text`. Nothing if it is not UTF-8.
std::optional<uint32_t> take_character(std::string_view& text) {
  constexpr uint32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<uint8_t>(text[0]);
  const size_t ones = std::countl_one(first), length = std::max<size_t>(ones, 1);
  if (ones == 1 || length > std::min<size_t>(text.size(), 4)) return std::nullopt;
  uint32_t code = first & 0x7f >> ones;
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return std::nullopt;
    code = code << 6 | (next & 0x3f);
  }
  text.remove_prefix(length);
  const bool is_surrogate = code >> 11 == 0xd800 >> 11;
  return code < kLeast[length] || code > 0x10ffff || is_surrogate ? std::nullopt : std::optional(code);
}

bool has_type(const Document& value, schema::Type type) {
  switch (type) {
    case schema::Type::string: return value.kind == Kind::string;
    case schema::Type::integer:
      return value.kind == Kind::unsigned_integer || value.kind == Kind::negative_integer;
    case schema::Type::boolean: return value.kind == Kind::boolean;
    case schema::Type::map: return value.kind == Kind::map;
    default: return true;
  }
}

// Each function returns whether the value can be written. The cursor is after a key's colon or a dash.
class YamlWriter {
 public:
  std::string take() { return std::move(out_); }

  bool write(const Document& value, const schema::Key& key, size_t indent, bool after_key) {
    if (indent > kMaxYamlIndent) return false;
    const bool is_list = key.length != schema::kScalar;
    if (is_list ? value.kind != Kind::array : !has_type(value, key.type)) return false;
    if (value.kind == Kind::array) return write_list(value, key, indent, after_key);
    if (value.kind == Kind::map) return write_map(value, key, indent, after_key);
    const bool is_allowed = key.choices.empty() || std::find(key.choices.begin(), key.choices.end(),
                                                             value.text) != key.choices.end();
    out_ += ' ';
    return is_allowed && write_scalar(value);
  }

 private:
  void start_entry(size_t indent, bool on_new_line) {
    on_new_line ? out_.append(1, '\n').append(indent, ' ') : out_ += ' ';
  }

  bool write_list(const Document& list, const schema::Key& key, size_t indent, bool after_key) {
    if (key.length > 0 && list.items.size() != static_cast<size_t>(key.length)) return false;
    schema::Key item = key;
    item.length = schema::kScalar;
    if (list.items.empty()) out_ += " []";
    for (const Document& value : list.items) {
      start_entry(indent, after_key || &value != list.items.data());
      out_ += '-';
      if (!write(value, item, indent + 2, false)) return false;
    }
    return true;
  }

  bool write_map(const Document& map, const schema::Key& key, size_t indent, bool after_key) {
    if (map.items.empty()) out_ += " {}";
    size_t missing = 0;
    for (const schema::Key* member = key.members; member && member->is_required; ++member) ++missing;
    for (size_t i = 0; i + 1 < map.items.size(); i += 2) {
      const Document& name = map.items[i];
      if (name.kind != Kind::string || name.text.size() > kMaxYamlKeyLength) return false;
      const schema::Key member = schema::member_of(key, name.text);
      missing -= member.is_required;
      start_entry(indent, after_key || i != 0);
      if (!write_text(name.text)) return false;
      out_ += ':';
      if (!write(map.items[i + 1], member, indent + 2, true)) return false;
    }
    return missing == 0 && has_distinct_keys(map);
  }

  bool has_distinct_keys(const Document& map) {
    keys_.clear();
    for (size_t i = 0; i < map.items.size(); i += 2) keys_.push_back(map.items[i].text);
    std::sort(keys_.begin(), keys_.end());
    return std::adjacent_find(keys_.begin(), keys_.end()) == keys_.end();
  }

  bool write_scalar(const Document& value) {
    switch (value.kind) {
      case Kind::boolean: out_ += value.number != 0 ? "true" : "false"; return true;
      case Kind::unsigned_integer: out_ += fmt::format_int(value.number).c_str(); return true;
      case Kind::negative_integer:
        out_ += fmt::format_int(static_cast<int64_t>(value.number)).c_str();
        return true;
      case Kind::real: {
        const auto real = std::bit_cast<double>(value.number);
        out_ += fmt::format("{:.9e}", real);
        return static_cast<float>(real) == real;
      }
      case Kind::string:
        if (!as::reads_as_string(value.text.substr(value.text.starts_with('-')))) out_ += "!str ";
        return write_text(value.text);
      default: out_ += "!nil ''"; return true;
    }
  }

  bool write_text(std::string_view text) {
    if (is_word(text)) {
      out_ += text;
      return true;
    }
    out_ += '"';
    while (!text.empty()) {
      const std::optional<uint32_t> code = take_character(text);
      if (!code) return false;
      if (*code == '"' || *code == '\\') out_ += '\\';
      if (*code >= ' ' && *code <= '~') {
        out_ += static_cast<char>(*code);
      } else {
        out_ += *code <= 0xff ? fmt::format("\\x{:02x}", *code) : fmt::format("\\U{:08x}", *code);
      }
    }
    out_ += '"';
    return true;
  }

  std::string out_ = "---";
  std::vector<std::string_view> keys_;
};

}  // namespace

std::optional<std::string> metadata_as_yaml(std::span<const uint8_t> message_pack) {
  YamlWriter writer;
  if (!writer.write(isa::unpack_document(message_pack), schema::kDocument, 0, true)) return std::nullopt;
  return writer.take() += "\n...\n";
}

}  // namespace gcn::listing
