#include "emu/compile/llvm/back_end.hpp"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Operator.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include "emu/compile/llvm/address_spaces.hpp"
#include "emu/compile/llvm/kernels.hpp"
#include "emu/compile/llvm/lds_layout.hpp"
#include "emu/compile/llvm/miscompiles.hpp"

namespace gcn::compiler {
namespace {

bool needs_aperture(const llvm::Value* value) {
  if (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(value))
    return cast->getSrcAddressSpace() == kLocal || cast->getSrcAddressSpace() == kPrivate;
  if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(value))
    return llvm::any_of(expression->operand_values(), needs_aperture);
  const auto* function = llvm::dyn_cast<llvm::Function>(value);
  return function != nullptr && (function->getIntrinsicID() == llvm::Intrinsic::amdgcn_is_shared ||
                                 function->getIntrinsicID() == llvm::Intrinsic::amdgcn_is_private);
}

bool may_read_apertures(const llvm::Instruction& instruction) {
  // The back end adds a test for private memory to some atomics.
  const bool is_flat_atomic = llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) &&
                              instruction.getOperand(0)->getType()->getPointerAddressSpace() == kGeneric;
  return is_flat_atomic || needs_aperture(&instruction) ||
         llvm::any_of(instruction.operand_values(), needs_aperture);
}

}  // namespace

void start_back_end() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
}

BackEnd::BackEnd(llvm::Module& module, const CodeSettings& settings) : module_(module), settings_(settings) {
  llvm::TargetOptions options;
  options.AllowFPOpFusion = settings.fuses_freely ? llvm::FPOpFusion::Fast : llvm::FPOpFusion::Standard;
  options.NoInfsFPMath = options.NoNaNsFPMath = settings.finite_only;
  options.NoSignedZerosFPMath = settings.no_signed_zeros;
  options.UseInitArray = true;
  std::string ignored;
  const llvm::Triple triple("amdgcn-amd-amdhsa");
  machine_.reset(llvm::TargetRegistry::lookupTarget(triple, ignored)
                     ->createTargetMachine(triple, settings.processor, settings.features, options,
                                           llvm::Reloc::PIC_, std::nullopt,
                                           *llvm::CodeGenOpt::getLevel(settings.optimisation)));
}

// Without registers for the apertures, a function other than a kernel reads those of version 5 from the
// address 0xc0.
unsigned BackEnd::safe_object_version() const {
  if (machine_->getMCSubtargetInfo()->checkFeatures("+aperture-regs")) return settings_.object_version;
  const auto is_at_risk = [](const llvm::Function& function) {
    return !is_kernel(function) && llvm::any_of(llvm::instructions(function), may_read_apertures);
  };
  return llvm::any_of(module_, is_at_risk) ? 4 : settings_.object_version;
}

std::string BackEnd::emit(std::vector<emu::KernelLocals>& locals) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  LdsProbes probes;
  CodePipeline pipeline;
  pipeline.surround<ModuleStep>(
      "amdgpu-lower-module-lds", [&](llvm::Module& module) { probes.insert(module); },
      [&](llvm::Module&) { locals = probes.read_and_remove(); });
  avoid_miscompiles(pipeline, *machine_);
  pipeline.add(new llvm::TargetLibraryInfoWrapperPass(module_.getTargetTriple()));
  pipeline.add(new llvm::RuntimeLibraryInfoWrapper(module_.getTargetTriple()));
  machine_->addPassesToEmitFile(pipeline, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  pipeline.run(module_);
  return std::string(object);
}

}  // namespace gcn::compiler
