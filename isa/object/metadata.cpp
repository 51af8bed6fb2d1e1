#include "isa/object/metadata.hpp"

#include <fmt/core.h>

#include "isa/object/document.hpp"
#include "isa/support/error.hpp"

namespace gcn::isa {
namespace {

uint32_t count_of(const Document& value, std::string_view key) {
  if (value.kind > Document::Kind::unsigned_integer || value.number > UINT32_MAX) {
    throw InputError(fmt::format("the metadata's {} is not a 32-bit number", key));
  }
  return static_cast<uint32_t>(value.number);
}

// Each member of the structure gets the value of its key.
class FieldReader {
 public:
  explicit FieldReader(const Document& map) : map_(map) {}

  void operator()(std::string_view key, std::string& text) const { text = map_[key].text; }
  void operator()(std::string_view key, bool& flag) const { flag = map_[key].number != 0; }
  void operator()(std::string_view key, uint32_t& count) const { count = count_of(map_[key], key); }
  void operator()(std::string_view key, std::optional<std::array<uint32_t, 3>>& size) const {
    const std::vector<Document>& items = map_[key].items;
    if (items.size() == 3) size = {count_of(items[0], key), count_of(items[1], key), count_of(items[2], key)};
  }

 private:
  const Document& map_;
};

ArgumentMetadata decode_argument(const Document& map) {
  const FieldReader read(map);
  ArgumentMetadata argument;
  read(".name", argument.name);
  read(".type_name", argument.type_name);
  read(".offset", argument.offset);
  read(".size", argument.size);
  read(".value_kind", argument.value_kind);
  read(".address_space", argument.address_space);
  read(".access", argument.access);
  read(".actual_access", argument.actual_access);
  read(".pointee_align", argument.pointee_align);
  read(".is_const", argument.is_const);
  read(".is_restrict", argument.is_restrict);
  read(".is_volatile", argument.is_volatile);
  read(".is_pipe", argument.is_pipe);
  return argument;
}

KernelMetadata decode_kernel(const Document& map) {
  const FieldReader read(map);
  KernelMetadata kernel;
  read(".name", kernel.name);
  read(".symbol", kernel.symbol);
  read(".language", kernel.language);
  read(".kind", kernel.kind);
  read(".kernarg_segment_size", kernel.kernarg_segment_size);
  read(".kernarg_segment_align", kernel.kernarg_segment_align);
  read(".group_segment_fixed_size", kernel.group_segment_fixed_size);
  read(".private_segment_fixed_size", kernel.private_segment_fixed_size);
  read(".sgpr_count", kernel.sgpr_count);
  read(".vgpr_count", kernel.vgpr_count);
  read(".sgpr_spill_count", kernel.sgpr_spill_count);
  read(".vgpr_spill_count", kernel.vgpr_spill_count);
  read(".max_flat_workgroup_size", kernel.max_flat_workgroup_size);
  read(".reqd_workgroup_size", kernel.reqd_workgroup_size);
  read(".workgroup_size_hint", kernel.workgroup_size_hint);
  read(".vec_type_hint", kernel.vec_type_hint);
  read(".uses_dynamic_stack", kernel.uses_dynamic_stack);
  read(".uniform_work_group_size", kernel.uniform_work_group_size);
  for (const Document& argument : map[".args"].items) kernel.args.push_back(decode_argument(argument));
  return kernel;
}

}  // namespace

Metadata decode_metadata(std::span<const uint8_t> message_pack) {
  const Document root = unpack_document(message_pack);
  Metadata metadata;
  for (const Document& kernel : root["amdhsa.kernels"].items)
    metadata.kernels.push_back(decode_kernel(kernel));
  for (const Document& format : root["amdhsa.printf"].items)
    metadata.printf_formats.emplace_back(format.text);
  return metadata;
}

}  // namespace gcn::isa
