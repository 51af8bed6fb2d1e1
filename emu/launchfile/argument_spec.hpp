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
/// A buffer lies at `address`, if that is given. Throws InputError, naming the spec.
TypedArgument make_argument(std::string_view spec, Device& device,
                            const std::filesystem::path& directory = {}, uint64_t seed = 0,
                            std::optional<uint64_t> address = std::nullopt);

/// The part of a spec that names a file, if it is of a buffer that has one.
std::string_view data_file_in(std::string_view spec);

}  // namespace gcn::emu
