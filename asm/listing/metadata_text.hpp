#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace gcn::listing {

// The YAML for an `.amdgpu_metadata` block. Nothing if the assembler would refuse it, or would read other
// values from it. Throws InputError if the MessagePack is damaged.
std::optional<std::string> metadata_as_yaml(std::span<const uint8_t> message_pack);

}  // namespace gcn::listing
