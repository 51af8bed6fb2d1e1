// NumPy's .npy files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "emu/report/values.hpp"
#include "isa/support/file.hpp"

namespace gcn::emu {

struct NpyArray {
  Values values;
  std::vector<uint64_t> shape;
};

bool is_npy_name(std::string_view name);

/// Both throw InputError, naming the file.
NpyArray read_npy(const std::filesystem::path& path);
void write_npy(const std::filesystem::path& path, const Values& values);
/// It refers to `values`. The array is flat unless `shape` is given and has as many elements.
OutputFile npy_file(const std::filesystem::path& path, const Values& values,
                    std::span<const uint64_t> shape = {});

/// Throws InputError if the bytes are damaged, or hold anything but plain numbers in C order.
NpyArray parse_npy(std::span<const uint8_t> bytes);

}  // namespace gcn::emu
