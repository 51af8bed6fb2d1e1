#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "emu/report/values.hpp"

namespace gcn::debug {

/// Where bytes can be. Registers count too: byte 4n of `sgpr` or `vgpr` is the low byte of register n.
enum class Space : uint8_t { global, lds, gds, scratch, sgpr, vgpr, scc, mode, pc };

constexpr bool is_register(Space space) { return space >= Space::sgpr; }
constexpr bool differs_by_lane(Space space) { return space == Space::scratch || space == Space::vgpr; }

struct Type {
  enum class Kind : uint8_t {
    /// `void`, images, samplers.
    opaque,
    boolean,
    signed_integer,
    unsigned_integer,
    /// What a register or a raw dword holds: an unsigned integer, or a float's bits where one is wanted.
    bits,
    real,
    pointer,
    array,
    vector,
    /// Unions too.
    structure,
  };
  struct Member {
    std::string name;
    const Type* type = nullptr;
    uint64_t offset = 0;
  };
  struct Enumerator {
    std::string name;
    int64_t value = 0;
  };

  Kind kind = Kind::opaque;
  /// Empty for pointers and arrays that no typedef names.
  std::string name;
  uint64_t size = 0;
  /// Of a pointer, an array or a vector.
  const Type* element = nullptr;
  uint64_t count = 0;
  /// What a pointer points into.
  Space space = Space::global;
  /// Lane masks and code addresses.
  bool reads_best_in_hex = false;
  /// `lds[8]` is the dword at byte 8.
  bool indexed_by_byte = false;
  std::vector<Member> members;
  std::vector<Enumerator> enumerators;
  /// Of a real that is not IEEE's of its size.
  std::optional<emu::ElementType> narrow_format;

  bool is(Kind which) const { return kind == which; }
  bool is_integer() const { return kind >= Kind::boolean && kind <= Kind::bits; }
  bool is_number() const { return is_integer() || is(Kind::real); }
  bool is_scalar() const { return is_number() || is(Kind::pointer); }
  bool has_elements() const { return is(Kind::array) || is(Kind::vector); }
};

/// As OpenCL C spells it: "__local float *", "Cell[4][2]".
std::string name_of(const Type& type);

/// The scalar and vector types of OpenCL C by name, `b32` and `b64` for raw bits, and `--arg`'s names.
const Type* find_builtin_type(std::string_view name);
const Type& builtin_type(std::string_view name);
/// 64 bits that are shown in hexadecimal.
const Type& mask_type();
/// A flag that is shown as 0 or 1.
const Type& bit_type();

/// Owns types, which stay in place as long as it lives.
class TypeTable {
 public:
  Type& add(Type type) { return types_.emplace_back(std::move(type)); }
  const Type& pointer_to(const Type& target, Space space);
  const Type& array_of(const Type& element, uint64_t count, bool indexed_by_byte = false);

 private:
  std::deque<Type> types_;
  std::map<std::pair<const Type*, Space>, const Type*> pointers_;
  std::map<std::tuple<const Type*, uint64_t, bool>, const Type*> arrays_;
};

}  // namespace gcn::debug
