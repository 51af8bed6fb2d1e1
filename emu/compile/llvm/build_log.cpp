#include "emu/compile/llvm/build_log.hpp"

#include <fmt/core.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/LLVMContext.h>

#include "isa/support/text.hpp"

namespace gcn::compiler {

void BuildLog::add(const llvm::Instruction* at, std::string_view severity, std::string_view message) {
  if (const llvm::DILocation* place = at != nullptr ? at->getDebugLoc().get() : nullptr)
    text += fmt::format("{}:{}:{}: ", place->getFilename().str(), place->getLine(), place->getColumn());
  text += fmt::format("{}: {}\n", severity, trim(message));
}

void BuildLog::warn(const llvm::Instruction* at, std::string_view message) {
  if (warnings == Warnings::fatal) error(at, message);
  if (warnings == Warnings::shown) add(at, "warning", message);
}

void BuildLog::error(const llvm::Instruction* at, std::string_view message) {
  has_errors_ = true;
  add(at, "error", message);
}

void BuildLog::fail(std::string_view message) {
  error(nullptr, message);
  throw BuildFailure{};
}

void BuildLog::stop_at_errors() const {
  if (has_errors_) throw BuildFailure{};
}

void BuildLog::listen_to(llvm::LLVMContext& context) {
  const auto take = [](const llvm::DiagnosticInfo* diagnostic, void* log) {
    if (diagnostic->getSeverity() != llvm::DS_Error && diagnostic->getSeverity() != llvm::DS_Warning) return;
    // A `#pragma unroll` that could not be followed is no fault of the program.
    if (diagnostic->getKind() == llvm::DK_OptimizationFailure) return;
    std::string message;
    llvm::raw_string_ostream stream(message);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic->print(printer);
    if (diagnostic->getSeverity() == llvm::DS_Error)
      return static_cast<BuildLog*>(log)->error(nullptr, message);
    static_cast<BuildLog*>(log)->warn(nullptr, message);
  };
  context.setDiagnosticHandlerCallBack(take, this, /*RespectFilters=*/true);
}

}  // namespace gcn::compiler
