// Reads version 2's YAML into the structures of the later metadata.
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "isa/object/version2.hpp"
#include "isa/object/yaml_events.hpp"
#include "isa/support/error.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::isa::v2 {
namespace {

// "HiddenGlobalOffsetX" is now "hidden_global_offset_x", and "Default" is left out.
std::string in_later_spelling(std::string_view word) {
  std::string later;
  for (const char letter : word) {
    if (letter != to_lower(letter) && !later.empty()) later += '_';
    later += to_lower(letter);
  }
  return later == "default" ? "" : later;
}

// Each function starts at a node's first event, and ends at its last. Keys that change no launch are skipped.
class MetadataReader : private YamlEvents {
 public:
  using YamlEvents::YamlEvents;

  Metadata document() {
    Metadata metadata;
    open_document();
    each_key([&](const std::string& key) {
      if (key == "Kernels") return each_item([&] { metadata.kernels.push_back(kernel()); });
      if (key == "Printf") return each_item([&] { metadata.printf_formats.push_back(text()); });
      skip();
    });
    close_document();
    return metadata;
  }

 private:
  bool is_left_empty() const { return event().type == YAML_SCALAR_EVENT && scalar().empty(); }

  void each_key(const std::function<void(const std::string&)>& read_value) {
    if (is_left_empty()) return;
    if (event().type != YAML_MAPPING_START_EVENT) reject("expected a map of keys");
    while (advance() != YAML_MAPPING_END_EVENT) {
      const std::string key = text();
      advance();
      read_value(key);
    }
  }

  void each_item(const std::function<void()>& read_item) {
    if (is_left_empty()) return;
    if (event().type != YAML_SEQUENCE_START_EVENT) reject("expected a list");
    while (advance() != YAML_SEQUENCE_END_EVENT) read_item();
  }

  void skip(size_t depth = 0) {
    limit_depth(depth);
    if (event().type == YAML_MAPPING_START_EVENT) each_key([&](const std::string&) { skip(depth + 1); });
    if (event().type == YAML_SEQUENCE_START_EVENT) each_item([&] { skip(depth + 1); });
  }

  std::string text() const {
    if (event().type != YAML_SCALAR_EVENT) reject("expected one value");
    return std::string(scalar());
  }

  void read(std::string& to) const { to = text(); }
  void read(bool& to) const { to = equals_ignoring_case(text(), "true"); }
  void read(uint32_t& to) const {
    try {
      to = parse_unsigned(text(), 0, UINT32_MAX);
    } catch (const InputError& error) {
      reject(error.what());
    }
  }
  void read(std::optional<std::array<uint32_t, 3>>& to) {
    std::vector<uint32_t> sizes;
    each_item([&] { read(sizes.emplace_back()); });
    if (sizes.size() == 3) to = {sizes[0], sizes[1], sizes[2]};
  }

  // Arguments have no offsets: each follows the one before, at its alignment.
  ArgumentMetadata argument(uint64_t earliest) {
    ArgumentMetadata found;
    uint32_t alignment = 1;
    each_key([&](const std::string& key) {
      if (key == "Name") return read(found.name);
      if (key == "TypeName") return read(found.type_name);
      if (key == "Size") return read(found.size);
      if (key == "Align") return read(alignment);
      if (key == "ValueKind") return read(found.value_kind);
      if (key == "AddrSpaceQual") return read(found.address_space);
      if (key == "AccQual") return read(found.access);
      if (key == "ActualAccQual") return read(found.actual_access);
      if (key == "PointeeAlign") return read(found.pointee_align);
      if (key == "IsConst") return read(found.is_const);
      if (key == "IsRestrict") return read(found.is_restrict);
      if (key == "IsVolatile") return read(found.is_volatile);
      key == "IsPipe" ? read(found.is_pipe) : skip();
    });
    for (std::string* word : {&found.value_kind, &found.address_space, &found.access, &found.actual_access})
      *word = in_later_spelling(*word);
    const uint64_t offset = round_up(earliest, std::max(alignment, 1U));
    if (offset + found.size > UINT32_MAX) reject("the arguments take more than 4 GiB");
    found.offset = offset;
    return found;
  }

  void read_property(const std::string& key, KernelMetadata& found) {
    if (key == "ReqdWorkGroupSize") return read(found.reqd_workgroup_size);
    if (key == "WorkGroupSizeHint") return read(found.workgroup_size_hint);
    if (key == "VecTypeHint") return read(found.vec_type_hint);
    if (key == "KernargSegmentSize") return read(found.kernarg_segment_size);
    if (key == "KernargSegmentAlign") return read(found.kernarg_segment_align);
    if (key == "GroupSegmentFixedSize") return read(found.group_segment_fixed_size);
    if (key == "PrivateSegmentFixedSize") return read(found.private_segment_fixed_size);
    if (key == "NumSGPRs") return read(found.sgpr_count);
    if (key == "NumVGPRs") return read(found.vgpr_count);
    if (key == "NumSpilledSGPRs") return read(found.sgpr_spill_count);
    if (key == "NumSpilledVGPRs") return read(found.vgpr_spill_count);
    if (key == "MaxFlatWorkGroupSize") return read(found.max_flat_workgroup_size);
    key == "IsDynamicCallStack" ? read(found.uses_dynamic_stack) : skip();
  }

  KernelMetadata kernel() {
    KernelMetadata found;
    std::vector<ArgumentMetadata>& args = found.args;
    const auto add_argument = [&] {
      args.push_back(argument(args.empty() ? 0 : args.back().offset + args.back().size));
    };
    each_key([&](const std::string& key) {
      if (key == "Name") return read(found.name);
      if (key == "Language") return read(found.language);
      if (key == "Args") return each_item(add_argument);
      if (key != "Attrs" && key != "CodeProps") return skip();
      each_key([&](const std::string& property) { read_property(property, found); });
    });
    found.symbol = found.name;
    return found;
  }
};

}  // namespace

Metadata decode_metadata(std::string_view yaml) {
  return MetadataReader(yaml.substr(0, yaml.find('\0'))).document();
}

}  // namespace gcn::isa::v2
