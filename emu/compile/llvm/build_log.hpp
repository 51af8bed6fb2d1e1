// The errors and warnings of one build, in clang's form.
#pragma once

#include <string>
#include <string_view>

#include "emu/compile/compiler.hpp"

namespace llvm {
class Instruction;
class LLVMContext;
}  // namespace llvm

namespace gcn::compiler {

/// Ends the build. The reason is in the log.
struct BuildFailure {
  emu::CompileResult::Status status = emu::CompileResult::Status::failed;
};

class BuildLog {
 public:
  enum class Warnings : uint8_t { hidden, shown, fatal };

  std::string text;
  Warnings warnings = Warnings::shown;

  /// `at` gives the message its place in the source, and may be null.
  void warn(const llvm::Instruction* at, std::string_view message);
  void error(const llvm::Instruction* at, std::string_view message);
  [[noreturn]] void fail(std::string_view message);
  /// Throws BuildFailure if there has been an error.
  void stop_at_errors() const;

  /// Takes the messages of LLVM's passes.
  void listen_to(llvm::LLVMContext& context);

 private:
  void add(const llvm::Instruction* at, std::string_view severity, std::string_view message);

  bool has_errors_ = false;
};

}  // namespace gcn::compiler
