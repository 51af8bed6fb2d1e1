#include "isa/object/document.hpp"

#include <algorithm>
#include <bit>
#include <msgpack/null_visitor.hpp>
#include <msgpack/unpack.hpp>

#include "isa/support/error.hpp"

namespace gcn::isa {
namespace {

// Grows with what is really there, where msgpack's own tree trusts the counts in the file.
class DocumentBuilder : public msgpack::null_visitor {
 public:
  using Kind = Document::Kind;

  bool visit_nil() { return add({}); }
  bool visit_boolean(bool value) { return add({Kind::boolean, value}); }
  bool visit_positive_integer(uint64_t value) { return add({Kind::unsigned_integer, value}); }
  bool visit_negative_integer(int64_t value) {
    return add({value < 0 ? Kind::negative_integer : Kind::unsigned_integer, static_cast<uint64_t>(value)});
  }
  bool visit_float32(float value) { return visit_float64(value); }
  bool visit_float64(double value) { return add({Kind::real, std::bit_cast<uint64_t>(value)}); }
  bool visit_str(const char* text, uint32_t size) { return add({Kind::string, 0, {text, size}}); }
  bool visit_bin(const char* text, uint32_t size) { return visit_str(text, size); }
  bool visit_ext(const char* /*data*/, uint32_t /*size*/) { return false; }
  bool start_array(uint32_t size) { return open(Kind::array, size); }
  bool end_array() { return close(); }
  bool start_map(uint32_t size) { return open(Kind::map, size_t{2} * size); }
  bool end_map() { return close(); }

  Document take_root() { return std::move(open_.front().items.front()); }

 private:
  static constexpr size_t kMaxDepth = 128;
  static constexpr size_t kMostItemsOnTrust = 64;

  bool add(Document value) {
    open_.back().items.push_back(std::move(value));
    return true;
  }
  bool open(Kind kind, size_t promised_items) {
    open_.push_back({kind});
    open_.back().items.reserve(std::min(promised_items, kMostItemsOnTrust));
    return open_.size() <= kMaxDepth;
  }
  bool close() {
    Document finished = std::move(open_.back());
    open_.pop_back();
    return add(std::move(finished));
  }

  std::vector<Document> open_{1};
};

}  // namespace

const Document& Document::operator[](std::string_view key) const {
  static const Document nil;
  for (size_t i = 0; kind == Kind::map && i + 1 < items.size(); i += 2) {
    if (items[i].text == key) return items[i + 1];
  }
  return nil;
}

Document unpack_document(std::span<const uint8_t> bytes) {
  DocumentBuilder builder;
  if (!msgpack::parse(reinterpret_cast<const char*>(bytes.data()), bytes.size(), builder)) {
    throw InputError("the metadata note is damaged");
  }
  return builder.take_root();
}

}  // namespace gcn::isa
