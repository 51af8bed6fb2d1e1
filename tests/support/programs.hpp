// Runs the built programs as a user would.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/file.hpp"
#include "isa/support/process.hpp"

namespace gcn::test {

inline std::string source_path(const std::string& relative) { return GCN_SOURCE_DIR "/" + relative; }
inline std::string program_path(const std::string& name) { return GCN_BINARY_DIR "/bin/" + name; }

/// A temporary directory to write files and run programs in.
class Workspace {
 public:
  std::filesystem::path operator/(const std::string& name) const { return directory_ / name; }

  void write(const std::string& name, std::string_view text) const { write_file(directory_ / name, text); }
  std::string read(const std::string& name) const { return read_text(directory_ / name); }

  /// The first word is gcnas, gcndis or gcnemu.
  ProcessResult run(std::vector<std::string> words, ProcessOptions options = {}) const {
    words.front() = program_path(words.front());
    options.directory = directory_.path();
    return run_process(words, options);
  }

 private:
  TemporaryDirectory directory_;
};

}  // namespace gcn::test
