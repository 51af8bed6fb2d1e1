// Compiled programs on disk. An entry is one file, replaced in one step and guarded by a checksum, so
// processes share the cache without locks. A cache that cannot be read or written only costs time.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "emu/compile/job.hpp"

namespace gcn::emu {

/// 128 bits, in hexadecimal.
std::string digest_of(std::string_view bytes);

/// Empty if the cache is off.
std::filesystem::path cache_directory();

class CacheEntry {
 public:
  /// `preprocessed` stands for all that the preprocessor read and produced. It is empty for a job that
  /// never looks outside itself, so the client finds the result of such a job without starting the compiler.
  explicit CacheEntry(const CompileJob& job, std::string_view preprocessed = {});

  /// Nothing if there is no entry, or if a tool that made it has been replaced.
  std::optional<CompileResult> load() const;
  /// `tools` are the programs and libraries that made the result.
  void store(const CompileResult& result, std::span<const std::string> tools) const;

 private:
  /// Empty if the cache is off.
  std::filesystem::path path_;
};

}  // namespace gcn::emu
