#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::as {

// What the YAML says of one kernel. Lines and columns count from 0, in that text.
struct StatedKernel {
  struct Number {
    std::string_view key;
    uint64_t value;
    size_t line;
    size_t column;
  };

  std::string symbol;  // Of its descriptor.
  std::vector<Number> numbers;
  std::optional<uint64_t> arguments_end;  // If it has `.args`.
};

// YAML for the keys that a source leaves out, or gives as `auto`.
using MetadataValues = std::map<std::string_view, std::string>;

struct MetadataDefaults {
  MetadataValues of_document;
  std::function<MetadataValues(const StatedKernel&)> of_kernel;
};

struct PackedMetadata {
  std::string bytes;
  std::vector<StatedKernel> kernels;
  bool needs_defaults = false;  // Then the bytes are of no use.
};

// The MessagePack that LLVM makes of the YAML in an `.amdgpu_metadata` block, checked against the
// same schema. Throws isa::YamlError.
PackedMetadata pack_metadata(std::string_view yaml, const MetadataDefaults* defaults = nullptr);

// Whether a scalar without a tag would be taken for a string, not a number or a boolean.
bool reads_as_string(std::string_view scalar);

}  // namespace gcn::as
