// A compact binary form for the compiler's own records. One function lists a record's fields for both
// directions: `void fields(auto& archive, Record& record) { archive(record.a, record.b); }`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "emu/compile/facts.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::emu {

void fields(auto& archive, SourceText& source) { archive(source.name, source.text); }

class ArchiveWriter {
 public:
  void operator()(const auto&... values) { (put(values), ...); }
  const std::vector<uint8_t>& bytes() const { return bytes_; }

 private:
  template <typename T>
  void put(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      append_bytes(bytes_, value);
    } else if constexpr (requires { value.begin(); }) {
      put(uint64_t{value.size()});
      if constexpr (sizeof(typename T::value_type) == 1) {
        bytes_.insert(bytes_.end(), value.begin(), value.end());
      } else {
        for (const auto& element : value) put(element);
      }
    } else {
      fields(*this, const_cast<T&>(value));
    }
  }

  std::vector<uint8_t> bytes_;
};

/// Throws InputError if the bytes end too soon.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::span<const uint8_t> bytes) : rest_(bytes) {}
  void operator()(auto&... values) { (get(values), ...); }
  bool at_end() const { return rest_.empty(); }

 private:
  std::span<const uint8_t> take(uint64_t count) {
    if (count > rest_.size()) throw InputError("the compiler's record of the program is damaged");
    const auto taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = take(1)[0] != 0;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      value = load_bytes<T>(take(sizeof(T)).data());
    } else if constexpr (requires { value.begin(); }) {
      uint64_t count = 0;
      get(count);
      if constexpr (sizeof(typename T::value_type) == 1) {
        const auto taken = take(count);
        value.assign(taken.begin(), taken.end());
      } else {
        while (value.size() < count) get(value.emplace_back());
      }
    } else {
      fields(*this, value);
    }
  }

  std::span<const uint8_t> rest_;
};

}  // namespace gcn::emu
