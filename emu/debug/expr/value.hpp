#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "emu/debug/expr/type.hpp"

namespace gcn::debug {

struct Location {
  Space space = Space::global;
  /// LDS: within the workgroup's window. Scratch: within the lane's private memory.
  uint64_t address = 0;
  /// Where the expression names the lane, as `v2[5]` does.
  std::optional<unsigned> lane;

  Location operator+(uint64_t bytes) const { return {space, address + bytes, lane}; }
  bool operator==(const Location&) const = default;
};

/// Something of a type: it has a location, or contents, or both once it has been loaded.
struct Value {
  const Type* type = nullptr;
  std::optional<Location> location;
  std::vector<std::byte> bytes;
  /// Empty, or one flag per byte: the compiler may keep only some pieces of a variable.
  std::vector<bool> missing;

  static Value at(const Type& type, const Location& location) { return {&type, location}; }
  /// Keeps as many of the low bytes as the type has.
  static Value of_bits(const Type& type, uint64_t bits);
  static Value of_real(const Type& real_type, double number);

  bool is_loaded() const { return bytes.size() == type->size; }
  bool is_partly_missing() const;
  /// A member or an element. It may lie outside a value that has a location.
  Value part(const Type& part_type, uint64_t offset) const;
  Value element(uint64_t index) const { return part(*type->element, index * type->element->size); }

  /// These are for loaded scalars. `as_integer` extends the sign of a signed type.
  uint64_t raw_bits() const;
  int64_t as_integer() const;
  double as_real() const;
};

/// What the names of an expression mean, and the storage behind them.
class Environment {
 public:
  virtual ~Environment() = default;

  virtual std::optional<Value> find(std::string_view name) = 0;
  /// Ends the message about a name that `find` does not know.
  virtual std::string hint_for(std::string_view /*name*/) { return {}; }
  virtual const Type* find_type(std::string_view name) = 0;
  /// `get_global_id` and its kin; nothing for any other name.
  virtual std::optional<uint64_t> work_item_function(std::string_view name, unsigned dimension) = 0;
  /// Throws Error where there is nothing to read.
  virtual void read(const Location& location, std::span<std::byte> bytes) = 0;
  virtual TypeTable& types() = 0;
};

inline constexpr uint64_t kMaxValueBytes = 256 * 1024;

/// The value with its contents. Throws Error past kMaxValueBytes.
Value load(Value value, Environment& environment);

}  // namespace gcn::debug
