#pragma once

#include <string>
#include <string_view>

namespace gcn::as {

// The MessagePack that LLVM makes of the YAML in an `.amdgpu_metadata` block, checked against the
// same schema. Throws isa::YamlError.
std::string pack_metadata(std::string_view yaml);

// Whether a scalar without a tag would be taken for a string, not a number or a boolean.
bool reads_as_string(std::string_view scalar);

}  // namespace gcn::as
