#pragma once

#include <filesystem>
#include <string>

#include "isa/support/error.hpp"

namespace gcn {

// Throws InputError if `output` is one of the files in `inputs`, under whatever name. "-" stands for the
// standard streams, which a shell may have opened on a file.
template <typename Paths>
void refuse_to_replace(const std::filesystem::path& output, const Paths& inputs) {
  const std::filesystem::path written = output == "-" ? "/dev/stdout" : output;
  std::error_code absent;
  if (!std::filesystem::is_regular_file(written, absent)) return;
  for (const auto& each : inputs) {
    const std::filesystem::path& input = each;
    if (!std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, written, absent)) continue;
    throw InputError("the output would replace the source '" + input.string() + "'; choose another file");
  }
}

}  // namespace gcn
