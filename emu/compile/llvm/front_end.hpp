// All that is clang's: the meaning of options, the preprocessor, OpenCL C to IR, and the optimiser's recipe.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "emu/compile/job.hpp"
#include "emu/compile/llvm/build_log.hpp"

namespace clang {
class CompilerInvocation;
}
namespace llvm {
class Module;
}

namespace gcn::compiler {

/// Named metadata of a module in which a type may promise less than its natural alignment.
inline constexpr const char* kHasAlignedTypedef = "gcnemu.aligned_typedef";

/// What the options mean for the steps that follow the front end.
struct CodeSettings {
  std::string processor;
  std::string features;
  unsigned optimisation = 2;
  unsigned object_version = 5;
  bool fuses_freely = false;
  bool unsafe_math = false;
  bool finite_only = false;
  bool no_signed_zeros = false;
  bool correctly_rounded_sqrt = false;
};

/// What a run of the preprocessor took from outside the job.
struct OutsideInputs {
  /// Each search for a file, with what it found there. Empty if there was none.
  std::string transcript;
  std::vector<std::string> files;
  /// It has used the date or the time.
  bool is_fleeting = false;
};

class FrontEnd {
 public:
  /// Throws BuildFailure for bad options.
  FrontEnd(const emu::CompileJob& job, BuildLog& log);
  ~FrontEnd();

  const CodeSettings& settings() const { return settings_; }

  /// Runs only the preprocessor. Gives a record of its options, its inputs and its output, or "" if all of
  /// them follow from the job.
  std::string preprocess();
  /// Unoptimised IR.
  std::unique_ptr<llvm::Module> translate(llvm::LLVMContext& context);
  void optimise(llvm::Module& module);

  /// Whether a later build, for which `preprocess` gives the same, would give the same as this one.
  bool is_repeatable() const { return is_repeatable_; }
  std::vector<std::string> files() const;
  /// The headers that are part of the toolchain.
  static std::vector<std::string> own_headers();

 private:
  void parse_options();
  std::unique_ptr<llvm::Module> try_to_translate(llvm::LLVMContext& context);

  const emu::CompileJob& job_;
  BuildLog& log_;
  std::shared_ptr<clang::CompilerInvocation> invocation_;
  /// As clang's driver has expanded them, with files of options and the environment.
  std::vector<std::string> arguments_;
  std::vector<std::string> option_files_;
  CodeSettings settings_;
  OutsideInputs inputs_;
  bool is_repeatable_ = true;
};

}  // namespace gcn::compiler
