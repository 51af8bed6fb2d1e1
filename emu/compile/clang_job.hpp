// The runs of clang and lld that make one program, in a folder of their own.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "emu/compile/compiler.hpp"
#include "emu/compile/toolchain.hpp"
#include "isa/support/file.hpp"

namespace gcn::emu {

enum class IrForm : uint8_t { text, bitcode };

class ClangJob {
 public:
  /// Thrown by a step that fails; the reason is in the log.
  struct Failure {
    CompileResult::Status status;
  };

  ClangJob(Toolchain toolchain, const isa::Target& target, const std::vector<std::string>& options);

  /// OpenCL C to unoptimised IR.
  std::filesystem::path translate(const CompileRequest& request, IrForm form);
  /// Bitcode modules to one unoptimised module.
  std::filesystem::path join(const std::vector<std::span<const uint8_t>>& modules, IrForm form);
  /// Unoptimised text IR to a code object with its facts.
  std::vector<uint8_t> generate(std::filesystem::path module, std::vector<SourceText> sources,
                                GroupFreedom groups);

  /// `translate`, then `generate`.
  std::vector<uint8_t> build(const CompileRequest& request, const std::vector<SourceText>& sources);

  const std::string& log() const { return log_; }
  /// What `translate` depended on.
  const std::vector<std::string>& headers() const { return headers_; }

 private:
  using Words = std::vector<std::string>;

  void run(const Words& command);
  [[noreturn]] void fail(std::string_view reason);
  std::filesystem::path lower_printf(const std::filesystem::path& module);
  std::filesystem::path run_clang(const Words& arguments, const std::filesystem::path& input,
                                  std::string_view output);
  std::filesystem::path write_source(const SourceText& source, const std::filesystem::path& name);
  Words device_library_arguments() const;
  bool has_option(std::string_view option) const;
  bool optimises() const;
  unsigned object_version() const;

  Toolchain toolchain_;
  const isa::Target& target_;
  Words options_;
  TemporaryDirectory folder_;
  std::string log_;
  Words headers_;
};

}  // namespace gcn::emu
