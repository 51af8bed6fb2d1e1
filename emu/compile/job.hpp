// What the client writes to gcnemu-compiler's standard input. A CompileResult comes back on its output.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "emu/compile/archive.hpp"
#include "emu/compile/compiler.hpp"

namespace gcn::emu {

struct CompileJob {
  enum class Input : uint8_t { source, bitcode };
  enum class Output : uint8_t { bitcode, code_object };

  Input input = Input::source;
  Output output = Output::code_object;
  /// The main text, then the headers that exist only in memory. With bitcode, what that was made from.
  std::vector<SourceText> sources;
  std::vector<std::vector<uint8_t>> modules;
  std::vector<std::string> options;
  GroupFreedom groups;
  bool with_twin = false;

  std::string target;
  /// The paths of the toolchain.
  std::string compiler;
  std::string device_libraries;
};

void fields(auto& archive, CompileJob& job) {
  archive(job.input, job.output, job.sources, job.modules, job.options, job.groups.large, job.groups.partial,
          job.with_twin, job.target, job.compiler, job.device_libraries);
}

void fields(auto& archive, CompileResult& result) {
  archive(result.status, result.binary, result.log, result.files);
}

}  // namespace gcn::emu
