#pragma once

#include <cstdint>
#include <optional>

#include <nlohmann/json.hpp>

#include "emu/debug/error.hpp"

namespace gcn::debug::dap {

using Json = nlohmann::json;

/// Null if it is not there.
inline const Json& member(const Json& object, const char* name) {
  static const Json kNull;
  return object.contains(name) ? object[name] : kNull;
}

// These throw Error, naming the member. Without `otherwise`, it must be there.

inline std::string text_member(const Json& object, const char* name, const char* otherwise = nullptr) {
  const Json& found = member(object, name);
  if (found.is_null() && otherwise != nullptr) return otherwise;
  if (!found.is_string()) throw Error("'{}' must be a string", name);
  return found;
}

inline int64_t number_member(const Json& object, const char* name, std::optional<int64_t> otherwise = {}) {
  const Json& found = member(object, name);
  if (found.is_null() && otherwise) return *otherwise;
  if (!found.is_number_integer()) throw Error("'{}' must be a whole number", name);
  return found;
}

inline uint64_t count_member(const Json& object, const char* name, std::optional<int64_t> otherwise = {}) {
  const int64_t number = number_member(object, name, otherwise);
  if (number < 0) throw Error("'{}' must not be negative", name);
  return number;
}

inline bool flag_member(const Json& object, const char* name, bool otherwise = false) {
  const Json& found = member(object, name);
  if (!found.is_null() && !found.is_boolean()) throw Error("'{}' must be true or false", name);
  return found.is_null() ? otherwise : found.get<bool>();
}

/// It is null, and so has no elements, if it is not there.
inline const Json& list_member(const Json& object, const char* name) {
  const Json& found = member(object, name);
  if (!found.is_null() && !found.is_array()) throw Error("'{}' must be a list", name);
  return found;
}

}  // namespace gcn::debug::dap
