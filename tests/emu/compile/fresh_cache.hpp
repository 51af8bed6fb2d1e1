#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "emu/compile/compiler.hpp"
#include "isa/support/file.hpp"
#include "tests/support/scoped_variable.hpp"

namespace gcn::test {

struct FreshCache {
  TemporaryDirectory folder;
  ScopedVariable setting{"GCNEMU_CACHE_DIR", folder / "cache"};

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
