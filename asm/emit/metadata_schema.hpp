#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// What LLVM demands of AMDHSA metadata. Keys that are not listed may hold anything.
namespace gcn::as::schema {

enum class Type : uint8_t { any, string, integer, boolean, map };

inline constexpr int kScalar = -1;
inline constexpr int kAnyLength = 0;

struct Key {
  std::string_view name;
  Type type = Type::any;
  bool is_required = false;
  int length = kScalar;  // Else the value is a list of that type.
  std::span<const std::string_view> choices;
  const Key* members = nullptr;  // Of a map: the required ones first, and last one with no name.
};

constexpr Key member_of(const Key& map, std::string_view name) {
  for (const Key* key = map.members; key != nullptr && !key->name.empty(); ++key) {
    if (key->name == name) return *key;
  }
  return {name};
}

inline constexpr std::string_view kValueKinds[] = {"by_value",
                                                   "global_buffer",
                                                   "dynamic_shared_pointer",
                                                   "sampler",
                                                   "image",
                                                   "pipe",
                                                   "queue",
                                                   "hidden_block_count_x",
                                                   "hidden_block_count_y",
                                                   "hidden_block_count_z",
                                                   "hidden_group_size_x",
                                                   "hidden_group_size_y",
                                                   "hidden_group_size_z",
                                                   "hidden_remainder_x",
                                                   "hidden_remainder_y",
                                                   "hidden_remainder_z",
                                                   "hidden_global_offset_x",
                                                   "hidden_global_offset_y",
                                                   "hidden_global_offset_z",
                                                   "hidden_grid_dims",
                                                   "hidden_none",
                                                   "hidden_printf_buffer",
                                                   "hidden_hostcall_buffer",
                                                   "hidden_heap_v1",
                                                   "hidden_default_queue",
                                                   "hidden_completion_action",
                                                   "hidden_multigrid_sync_arg",
                                                   "hidden_dynamic_lds_size",
                                                   "hidden_private_base",
                                                   "hidden_shared_base",
                                                   "hidden_queue_ptr"};
inline constexpr std::string_view kAddressSpaces[] = {"private", "global",  "constant",
                                                      "local",   "generic", "region"};
inline constexpr std::string_view kAccesses[] = {"read_only", "write_only", "read_write"};
inline constexpr std::string_view kLanguages[] = {"OpenCL C", "OpenCL C++", "HCC",
                                                  "HIP",      "OpenMP",     "Assembler"};

inline constexpr Key kArgument[] = {
    {".offset", Type::integer, true},
    {".size", Type::integer, true},
    {".value_kind", Type::string, true, kScalar, kValueKinds},
    {".name", Type::string},
    {".type_name", Type::string},
    {".pointee_align", Type::integer},
    {".address_space", Type::string, false, kScalar, kAddressSpaces},
    {".access", Type::string, false, kScalar, kAccesses},
    {".actual_access", Type::string, false, kScalar, kAccesses},
    {".is_const", Type::boolean},
    {".is_restrict", Type::boolean},
    {".is_volatile", Type::boolean},
    {".is_pipe", Type::boolean},
    {},
};

inline constexpr Key kKernel[] = {
    {".name", Type::string, true},
    {".symbol", Type::string, true},
    {".kernarg_segment_size", Type::integer, true},
    {".kernarg_segment_align", Type::integer, true},
    {".group_segment_fixed_size", Type::integer, true},
    {".private_segment_fixed_size", Type::integer, true},
    {".wavefront_size", Type::integer, true},
    {".sgpr_count", Type::integer, true},
    {".vgpr_count", Type::integer, true},
    {".max_flat_workgroup_size", Type::integer, true},
    {".args", Type::map, false, kAnyLength, {}, kArgument},
    {".language", Type::string, false, kScalar, kLanguages},
    {".language_version", Type::integer, false, 2},
    {".reqd_workgroup_size", Type::integer, false, 3},
    {".workgroup_size_hint", Type::integer, false, 3},
    {".vec_type_hint", Type::string},
    {".device_enqueue_symbol", Type::string},
    {".uses_dynamic_stack", Type::boolean},
    {".sgpr_spill_count", Type::integer},
    {".vgpr_spill_count", Type::integer},
    {".uniform_work_group_size", Type::integer},
    {},
};

inline constexpr Key kRoot[] = {
    {"amdhsa.version", Type::integer, true, 2},
    {"amdhsa.kernels", Type::map, true, kAnyLength, {}, kKernel},
    {"amdhsa.printf", Type::string, false, kAnyLength},
    {},
};

inline constexpr Key kDocument{"the metadata", Type::map, true, kScalar, {}, kRoot};

}  // namespace gcn::as::schema
