#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// What the AMDGPU metadata note says. Members are named after its keys; absent strings are empty.
namespace gcn::isa {

struct ArgumentMetadata {
  std::string name;
  std::string type_name;
  uint32_t offset = 0;
  uint32_t size = 0;
  std::string value_kind;     // by_value, global_buffer, dynamic_shared_pointer, image, hidden_*, ...
  std::string address_space;  // global, constant, local, private, generic, region
  std::string access;         // read_only, write_only, read_write
  std::string actual_access;
  uint32_t pointee_align = 0;
  bool is_const = false;
  bool is_restrict = false;
  bool is_volatile = false;
  bool is_pipe = false;

  bool is_hidden() const { return value_kind.starts_with("hidden_"); }
};

struct KernelMetadata {
  std::string name;
  std::string symbol;
  std::string language;
  std::string kind;                    // init or fini, for a kernel that the loader runs.
  std::vector<ArgumentMetadata> args;  // Hidden ones included.
  uint32_t kernarg_segment_size = 0;
  uint32_t kernarg_segment_align = 0;
  uint32_t group_segment_fixed_size = 0;
  uint32_t private_segment_fixed_size = 0;
  uint32_t sgpr_count = 0;
  uint32_t vgpr_count = 0;
  uint32_t sgpr_spill_count = 0;
  uint32_t vgpr_spill_count = 0;
  uint32_t max_flat_workgroup_size = 0;  // 0 if absent.
  std::optional<std::array<uint32_t, 3>> reqd_workgroup_size;
  std::optional<std::array<uint32_t, 3>> workgroup_size_hint;
  std::string vec_type_hint;
  bool uses_dynamic_stack = false;
  bool uniform_work_group_size = false;
};

struct Metadata {
  std::vector<KernelMetadata> kernels;
  // As stored: "id:argument count:size of each argument...:format".
  std::vector<std::string> printf_formats;
};

// A fault in metadata that is given as YAML. Both numbers count from 0, in that text.
struct YamlError {
  size_t line;
  size_t column;
  std::string text;
};

// Throws InputError if the MessagePack is damaged.
Metadata decode_metadata(std::span<const uint8_t> message_pack);

}  // namespace gcn::isa
