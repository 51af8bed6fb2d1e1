#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "emu/report/values.hpp"
#include "emu/runtime/argument.hpp"

namespace gcn::emu {

/// An argument with the type to show and save it as.
struct TypedArgument {
  Argument argument;
  ElementType type = ElementType::u8;
  /// Of the .npy file that it came from.
  std::optional<std::vector<uint64_t>> shape;
};

/// Makes what `--arg SPEC` describes. Files are looked for from `directory`, and `random` follows `seed`.
/// Throws InputError, naming the spec.
TypedArgument make_argument(std::string_view spec, Device& device,
                            const std::filesystem::path& directory = {}, uint64_t seed = 0);

}  // namespace gcn::emu
