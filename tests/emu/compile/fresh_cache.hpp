#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "emu/compile/compiler.hpp"
#include "isa/support/file.hpp"

namespace gcn::test {

/// Sets an environment variable until the end of the scope.
class ScopedSetting {
 public:
  ScopedSetting(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  ~ScopedSetting() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

struct FreshCache {
  TemporaryDirectory folder;
  ScopedSetting setting{"GCNEMU_CACHE_DIR", folder / "cache"};

  emu::CompileResult build(const std::string& text, std::vector<std::string> options = {}) const {
    return emu::build_program({.source = {folder / "k.cl", text}, .options = std::move(options)},
                              isa::default_target());
  }

  void write(const std::string& name, const std::string& text) const {
    create_directories((folder / name).parent_path());
    write_file(folder / name, text);
  }

  std::vector<std::filesystem::path> entries() const {
    std::vector<std::filesystem::path> files;
    create_directories(folder / "cache");
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "cache")) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
    return files;
  }
};

inline const std::string kStoreOne = "kernel void k(global int* p) { *p = 1; }";

}  // namespace gcn::test
