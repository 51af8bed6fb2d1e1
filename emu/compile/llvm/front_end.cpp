#include "emu/compile/llvm/front_end.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>

#include <filesystem>

#include "emu/compile/cache.hpp"
#include "emu/compile/toolchain.hpp"
#include "isa/support/file.hpp"

namespace gcn::compiler {
namespace {

using Status = emu::CompileResult::Status;

// The job's texts lie in a folder that exists only in memory.
constexpr const char* kSourceFolder = "/gcnemu-source";
constexpr const char* kMainFile = "/gcnemu-source/.main.cl";
constexpr const char* kBaseHeader = GCN_CLANG_RESOURCES "/include/opencl-c-base.h";
constexpr const char* kFullHeader = GCN_CLANG_RESOURCES "/include/opencl-c.h";

/// With a directive in front, so that messages and line tables give the text's own name.
std::string named_text(const emu::SourceText& source) {
  std::string text = "#line 1 \"";
  for (const unsigned char c : source.name)
    text += c < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", c) : std::string(1, c);
  return text + "\"\n" +
         source.text.substr(source.text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

/// One run of clang, with the job's texts among its files.
class Clang {
 public:
  Clang(const clang::CompilerInvocation& invocation, const emu::CompileJob& job, std::string& messages)
      : stream_(messages), instance_(std::make_shared<clang::CompilerInvocation>(invocation)) {
    const auto texts = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    const auto files =
        llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
    files->pushOverlay(texts);
    for (const emu::SourceText& source : job.sources) {
      const std::string path =
          &source == job.sources.data() ? kMainFile : kSourceFolder + ("/" + source.name);
      texts->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(named_text(source)));
    }
    instance_.setVirtualFileSystem(files);
    instance_.createDiagnostics(new clang::TextDiagnosticPrinter(stream_, instance_.getDiagnosticOpts()));
    instance_.setVerboseOutputStream(stream_);
  }

  clang::CompilerInstance& operator*() { return instance_; }
  clang::CompilerInstance* operator->() { return &instance_; }

 private:
  llvm::raw_string_ostream stream_;
  clang::CompilerInstance instance_;
};

class InputWatcher final : public clang::PPCallbacks {
 public:
  InputWatcher(clang::SourceManager& sources, OutsideInputs& inputs) : sources_(sources), inputs_(inputs) {}

  void InclusionDirective(clang::SourceLocation place, const clang::Token&, llvm::StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (name != kBaseHeader && name != kFullHeader && sources_.getFilename(place) != kFullHeader) note(file);
  }
  void HasInclude(clang::SourceLocation, llvm::StringRef, bool, clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind) override {
    note(file);
  }
  void EmbedDirective(clang::SourceLocation, llvm::StringRef, bool, clang::OptionalFileEntryRef file,
                      const clang::LexEmbedParametersResult&) override {
    note(file);
  }
  void HasEmbed(clang::SourceLocation, llvm::StringRef, bool, clang::OptionalFileEntryRef file) override {
    note(file);
  }
  void MacroExpands(const clang::Token& token, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (!macro.getMacroInfo()->isBuiltinMacro()) return;
    const llvm::StringRef name = token.getIdentifierInfo()->getName();
    inputs_.is_fleeting |= name == "__DATE__" || name == "__TIME__" || name == "__TIMESTAMP__";
  }

 private:
  // The source manager reads a file once, so these are the very bytes that are compiled.
  void note(clang::OptionalFileEntryRef file) {
    const auto content = file ? sources_.getMemoryBufferForFileOrNone(*file) : std::nullopt;
    const std::string name = file ? file->getName().str() : "";
    inputs_.transcript +=
        fmt::format("{} {}\n", name, content ? emu::digest_of(content->getBuffer()) : "none");
    if (file && !name.starts_with(kSourceFolder) && !llvm::is_contained(inputs_.files, name))
      inputs_.files.push_back(name);
  }

  clang::SourceManager& sources_;
  OutsideInputs& inputs_;
};

template <class Action>
class Watched : public Action {
 public:
  using Action::Action;
  OutsideInputs inputs;

 protected:
  bool BeginSourceFileAction(clang::CompilerInstance& instance) override {
    instance.getPreprocessor().addPPCallbacks(
        std::make_unique<InputWatcher>(instance.getSourceManager(), inputs));
    return Action::BeginSourceFileAction(instance);
  }
};

class Preprocessing final : public Watched<clang::PreprocessorFrontendAction> {
 public:
  std::string output;

 private:
  void ExecuteAction() override {
    llvm::raw_string_ostream stream(output);
    clang::PreprocessorOutputOptions options;
    options.ShowCPP = true;
    clang::DoPrintPreprocessedInput(getCompilerInstance().getPreprocessor(), &stream, options);
  }
};

/// In C99 a plain `inline` function exists only where it is inlined, which few OpenCL programs allow for.
/// This gives each a definition of its own, of which a link keeps one.
class Translation final : public Watched<clang::EmitLLVMOnlyAction> {
 public:
  using Watched::Watched;

  std::unique_ptr<llvm::Module> take() {
    std::unique_ptr<llvm::Module> module = takeModule();
    for (const std::string& name : inline_names_) {
      llvm::Function* function = module->getFunction(name);
      if (function != nullptr && !function->isDeclaration())
        function->setLinkage(llvm::Function::LinkOnceODRLinkage);
    }
    if (has_aligned_typedef_) module->getOrInsertNamedMetadata(kHasAlignedTypedef);
    return module;
  }

 private:
  struct DeclarationReader final : clang::ASTConsumer {
    explicit DeclarationReader(Translation& owner) : translation(owner) {}

    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
      for (clang::Decl* declaration : group) {
        translation.has_aligned_typedef_ |=
            llvm::isa<clang::TypedefNameDecl>(declaration) && declaration->hasAttr<clang::AlignedAttr>();
        auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
        if (function == nullptr || function->isInvalidDecl() || !function->doesThisDeclarationHaveABody() ||
            !function->isInlined() || !function->isExternallyVisible() || function->getLangOpts().CPlusPlus ||
            function->hasAttr<clang::DeviceKernelAttr>() || function->isInlineDefinitionExternallyVisible()) {
          continue;
        }
        function->addAttr(clang::GNUInlineAttr::CreateImplicit(function->getASTContext()));
        translation.inline_names_.emplace_back(translation.getCodeGenerator()->GetMangledName(function));
      }
      return true;
    }

    Translation& translation;
  };

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& instance,
                                                        llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<DeclarationReader>(*this));
    consumers.push_back(Watched::CreateASTConsumer(instance, file));
    return consumers.back() ? std::make_unique<clang::MultiplexConsumer>(std::move(consumers)) : nullptr;
  }

  std::vector<std::string> inline_names_;
  bool has_aligned_typedef_ = false;
};

std::vector<std::string> default_options(const emu::CompileJob& job) {
  const std::filesystem::path name = job.sources.empty() ? "" : job.sources[0].name;
  return {"clang", "--no-default-config", "-resource-dir=" GCN_CLANG_RESOURCES, "--target=amdgcn-amd-amdhsa",
          "-mcpu=" + job.target, "-nogpulib", "-Qunused-arguments",
          job.target.ends_with("-generic") ? "-mcode-object-version=6" : "-mcode-object-version=5",
          "-cl-std=CL1.2", "-O2", "-gline-tables-only", "-D__OPENCL_VERSION__=120", "-D__IMAGE_SUPPORT__=1",
          "-cl-kernel-arg-info",
          // Older clangs and other compilers only warn, and programs count on that.
          "-Wno-error=incompatible-pointer-types", "-Xclang",
          "-cl-ext=-cl_khr_mipmap_image,-cl_khr_mipmap_image_writes", "-iquote", name.parent_path() / ".",
          "-I", kSourceFolder, "-fdebug-compilation-dir=.",
          "-ffile-prefix-map=" + (kMainFile + ("=" + name.native())), "-x", "cl", kMainFile};
}

CodeSettings settings_of(clang::CompilerInvocation& invocation) {
  const clang::LangOptions& language = invocation.getLangOpts();
  const clang::TargetOptions& target = invocation.getTargetOpts();
  return {.processor = target.CPU,
          .features = llvm::join(target.FeaturesAsWritten, ","),
          .optimisation = invocation.getCodeGenOpts().OptimizationLevel,
          .object_version = target.CodeObjectVersion / 100U,
          .fuses_freely = language.getDefaultFPContractMode() == clang::LangOptions::FPM_Fast,
          .unsafe_math = language.UnsafeFPMath != 0,
          .finite_only = language.NoHonorInfs != 0 && language.NoHonorNaNs != 0,
          .no_signed_zeros = language.NoSignedZero != 0,
          .correctly_rounded_sqrt = invocation.getCodeGenOpts().OpenCLCorrectlyRoundedDivSqrt != 0};
}

}  // namespace

FrontEnd::FrontEnd(const emu::CompileJob& job, BuildLog& log) : job_(job), log_(log) {
  if (!std::filesystem::exists(kBaseHeader))
    log_.fail(
        fmt::format("{} is missing; 'apt install {}' provides it", kBaseHeader, emu::kCompilerPackages));
  parse_options();
  settings_ = settings_of(*invocation_);

  // By its whole path, so that no file of the user's can take its place.
  llvm::replace(invocation_->getPreprocessorOpts().Includes, std::string("opencl-c-base.h"),
                std::string(kBaseHeader));
  // The code then asks the device library's switch, and the version can still be chosen later.
  invocation_->getTargetOpts().CodeObjectVersion = llvm::COV_None;
  // Marks give variables their names, and a unit may get marks when it is linked.
  invocation_->getCodeGenOpts().DiscardValueNames =
      !job.with_twin && job.output == emu::CompileJob::Output::code_object;
  const clang::CodeGenOptions& code = invocation_->getCodeGenOpts();
  is_repeatable_ = code.LinkBitcodeFiles.empty() && code.PassPlugins.empty() &&
                   code.SampleProfileFile.empty() && code.ProfileInstrumentUsePath.empty() &&
                   invocation_->getPreprocessorOpts().ImplicitPCHInclude.empty();

  const clang::DiagnosticOptions& diagnostics = invocation_->getDiagnosticOpts();
  if (llvm::is_contained(diagnostics.Warnings, "error")) log_.warnings = BuildLog::Warnings::fatal;
  if (diagnostics.IgnoreWarnings) log_.warnings = BuildLog::Warnings::hidden;
}

FrontEnd::~FrontEnd() = default;

void FrontEnd::parse_options() {
  const auto refuse = [&](std::string_view reason) {
    log_.text = fmt::format("error: {}\n", reason);
    throw BuildFailure{Status::bad_options};
  };
  const std::vector<std::string> defaults = default_options(job_);
  llvm::SmallVector<const char*> words;
  for (const std::string& word : defaults) words.push_back(word.c_str());
  for (const std::string& word : job_.options) {
    words.push_back(word.c_str());
    if (word.starts_with('@')) option_files_.push_back(word.substr(1));
    if (word.starts_with("--config")) option_files_.push_back(word.substr(word.find('=') + 1));
  }
  llvm::BumpPtrAllocator storage;
  if (llvm::Error error =
          llvm::cl::ExpansionContext(storage, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(words))
    refuse(llvm::toString(std::move(error)));
  // AMD's old compiler left parts out of its binaries for these. Ours never have those parts.
  llvm::erase_if(words, [](llvm::StringRef word) { return word.starts_with("-fno-bin-"); });
  if (llvm::is_contained(words, llvm::StringRef("-cl-opt-disable"))) words.push_back("-O0");

  clang::DiagnosticOptions options;
  llvm::raw_string_ostream stream(log_.text);
  const auto engine = clang::CompilerInstance::createDiagnostics(
      *llvm::vfs::getRealFileSystem(), options, new clang::TextDiagnosticPrinter(stream, options));
  invocation_ = clang::createInvocation(words, {.Diags = engine, .CC1Args = &arguments_});
  if (log_.text.find("exactly one compiler job") != std::string::npos)
    refuse("the build options have a word that is no option; put double quotes around a value with spaces");
  if (engine->hasErrorOccurred()) throw BuildFailure{Status::bad_options};
  if (!invocation_ || invocation_->getFrontendOpts().ProgramAction != clang::frontend::ParseSyntaxOnly)
    refuse("with these options the compiler makes no code");

  words = {"gcnemu-compiler"};
  // Clang keeps the pointer to the first word, and reads it again when it optimises.
  invocation_->getCodeGenOpts().Argv0 = words.front();
  for (const std::string& word : invocation_->getFrontendOpts().LLVMArgs) words.push_back(word.c_str());
  if (!llvm::cl::ParseCommandLineOptions(static_cast<int>(words.size()), words.data(), "", &stream))
    throw BuildFailure{Status::bad_options};
}

std::string FrontEnd::preprocess() {
  Preprocessing action;
  std::string messages;
  if (job_.input == emu::CompileJob::Input::source)
    Clang(*invocation_, job_, messages)->ExecuteAction(action);
  inputs_ = action.inputs;
  is_repeatable_ &= !inputs_.is_fleeting;
  if (inputs_.transcript.empty() && option_files_.empty()) return "";
  emu::ArchiveWriter all;
  all(arguments_, inputs_.transcript, emu::digest_of(action.output), messages);
  return {all.bytes().begin(), all.bytes().end()};
}

std::unique_ptr<llvm::Module> FrontEnd::try_to_translate(llvm::LLVMContext& context) {
  Clang clang(*invocation_, job_, log_.text);
  clang->getCodeGenOpts().DisableLLVMPasses = true;
  Translation action(&context);
  const bool succeeded = clang->ExecuteAction(action);
  // A header may have been saved since the preprocessor ran alone.
  is_repeatable_ &= action.inputs.transcript == inputs_.transcript;
  inputs_.files = action.inputs.files;
  return succeeded ? action.take() : nullptr;
}

std::unique_ptr<llvm::Module> FrontEnd::translate(llvm::LLVMContext& context) {
  for (const emu::SourceText& header : std::span(job_.sources).subspan(1)) {
    const std::filesystem::path name = header.name;
    if (name.is_absolute() || !name.has_filename() || *name.lexically_normal().begin() == "..")
      log_.fail(
          fmt::format("'{}' cannot name a header: it must be a relative path without '..'", header.name));
  }
  const size_t start = log_.text.size();
  std::unique_ptr<llvm::Module> module = try_to_translate(context);
  // Only the full header declares the functions of cl_amd_media_ops, and it is slow to read.
  if (!module && log_.text.find(" 'amd_") != std::string::npos) {
    log_.text.resize(start);
    invocation_->getLangOpts().DeclareOpenCLBuiltins = false;
    llvm::replace(invocation_->getPreprocessorOpts().Includes, std::string(kBaseHeader),
                  std::string(kFullHeader));
    module = try_to_translate(context);
  }
  if (module) return module;
  const std::string_view first = std::string_view(log_.text).substr(start);
  throw BuildFailure{first.starts_with("error: ") || first.starts_with("<command line>") ? Status::bad_options
                                                                                         : Status::failed};
}

void FrontEnd::optimise(llvm::Module& module) {
  Clang clang(*invocation_, job_, log_.text);
  clang::emitBackendOutput(*clang, clang->getCodeGenOpts(), module.getDataLayoutStr(), &module,
                           clang::Backend_EmitNothing, llvm::vfs::getRealFileSystem(), nullptr);
  if (clang->getDiagnostics().hasErrorOccurred()) throw BuildFailure{};
}

std::vector<std::string> FrontEnd::files() const {
  std::vector<std::string> all = option_files_;
  all.insert(all.end(), inputs_.files.begin(), inputs_.files.end());
  return all;
}

std::vector<std::string> FrontEnd::own_headers() { return {kBaseHeader, kFullHeader}; }

}  // namespace gcn::compiler
