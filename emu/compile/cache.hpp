// Compiled programs on disk. An entry is one file, replaced in one step and guarded by a checksum, so
// processes share the cache without locks. A cache that cannot be read or written only costs time.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emu/compile/compiler.hpp"

namespace gcn::emu {

class CacheEntry {
 public:
  /// `key` holds all that decides the result, except for the headers on disk.
  explicit CacheEntry(std::span<const uint8_t> key);

  /// Nothing if there is no entry, or if one of its headers has changed, appeared or gone.
  std::optional<CompileResult> load() const;
  /// Does nothing if a header was edited since this object was made: clang may have read the older text.
  void store(const CompileResult& result, const std::vector<std::string>& headers) const;

 private:
  /// Empty if the cache is off.
  std::filesystem::path path_;
  std::filesystem::file_time_type started_ = std::filesystem::file_time_type::clock::now();
};

}  // namespace gcn::emu
