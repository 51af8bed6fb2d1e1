// NumPy's .npy files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "emu/report/values.hpp"
#include "isa/support/file.hpp"

namespace gcn::emu {

/// Empty for a 0-d array, which holds one value.
using NpyShape = std::vector<uint64_t>;

struct NpyArray {
  Values values;
  NpyShape shape;
};

bool is_npy_name(std::string_view name);

/// Both throw InputError, naming the file.
NpyArray read_npy(const std::filesystem::path& path);
void write_npy(const std::filesystem::path& path, const Values& values);
/// It refers to `values`. The array is flat unless a shape is `wanted` and has as many elements.
OutputFile npy_file(const std::filesystem::path& path, const Values& values,
                    const std::optional<NpyShape>& wanted = {});

/// Throws InputError if the bytes are damaged, or hold anything but plain numbers in C order.
NpyArray parse_npy(std::span<const uint8_t> bytes);

}  // namespace gcn::emu
