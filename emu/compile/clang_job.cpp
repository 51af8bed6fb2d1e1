#include "emu/compile/clang_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emu/compile/alignment.hpp"
#include "emu/compile/includes.hpp"
#include "emu/compile/ir_repairs.hpp"
#include "emu/compile/ir_text.hpp"
#include "emu/compile/lds_layout.hpp"
#include "emu/compile/pointees.hpp"
#include "isa/support/process.hpp"

namespace gcn::emu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kObjectVersion4 = "-mcode-object-version=4";

std::vector<std::string> operator+(std::vector<std::string> left, const std::vector<std::string>& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::vector<std::string> without_optimiser() { return {"-Xclang", "-disable-llvm-passes"}; }
std::vector<std::string> emit_ir(IrForm form) { return {"-emit-llvm", form == IrForm::text ? "-S" : "-c"}; }

std::string line_directive(std::string_view file) {
  std::string directive = "#line 1 \"";
  for (const unsigned char c : file) {
    directive += c < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", c) : std::string(1, c);
  }
  return directive + "\"\n";
}

// Complaints about the command line have no place in the source.
bool blames_options(std::string_view log) {
  const std::string_view first = log.substr(0, log.find('\n'));
  return first.starts_with("error: ") || first.starts_with("<command line>") ||
         (first.starts_with("clang") && first.find(": error: ") == first.find(':'));
}

}  // namespace

ClangJob::ClangJob(Toolchain toolchain, const isa::Target& target, const std::vector<std::string>& options)
    : toolchain_(std::move(toolchain)), target_(target), options_(options) {
  if (has_option("-cl-opt-disable")) options_.emplace_back("-O0");
}

bool ClangJob::has_option(std::string_view option) const {
  return std::find(options_.begin(), options_.end(), option) != options_.end();
}

bool ClangJob::optimises() const {
  const auto last = std::find_if(options_.rbegin(), options_.rend(),
                                 [](const std::string& option) { return option.starts_with("-O"); });
  return last == options_.rend() || *last != "-O0";
}

unsigned ClangJob::object_version() const { return has_option(kObjectVersion4) ? 4 : 5; }

void ClangJob::fail(std::string_view reason) {
  log_ += fmt::format("error: {}\n", reason);
  throw Failure{CompileResult::Status::failed};
}

void ClangJob::run(const Words& command) {
  const ProcessResult result = run_process(command);
  std::string messages = result.err;
  ir::replace_all(messages, (folder_ / "").native(), "");
  const size_t crash = messages.find("PLEASE submit a bug report");
  log_ += messages.substr(0, crash);
  if (crash != std::string::npos)
    fail("LLVM has crashed on this program; another -O level or target may avoid that");
  // Both programs say "error:" when they fail.
  const bool is_lost = result.status == ProcessResult::kUnknownStatus;
  if (is_lost ? messages.find("error: ") == std::string::npos : result.status == 0) return;
  if (messages.empty()) fail(fmt::format("{} ended with status {}", command[0], result.status));
  throw Failure{CompileResult::Status::failed};
}

fs::path ClangJob::run_clang(const Words& arguments, const fs::path& input, std::string_view output) {
  const fs::path path = folder_ / output;
  run(Words{toolchain_.clang, "--target=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", target_.name),
            "-nogpulib", "-Qunused-arguments", "-fno-crash-diagnostics", "-cl-std=CL1.2", "-O2",
            "-gline-tables-only"} +
      arguments + Words{input, "-o", path} + options_);
  if (fs::exists(path)) return path;
  log_ += "error: with these options the compiler makes no code\n";
  throw Failure{CompileResult::Status::bad_options};
}

// The copy starts with a directive, so that messages and line tables give the text's own name.
fs::path ClangJob::write_source(const SourceText& source, const fs::path& name) {
  if (name.is_absolute() || !name.has_filename() || *name.lexically_normal().begin() == "..") {
    fail(fmt::format("'{}' cannot name a header: it must be a relative path without '..'", source.name));
  }
  const fs::path path = folder_ / "source" / name.lexically_normal();
  fs::create_directories(path.parent_path());
  const size_t start = source.text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  if (!fs::exists(path)) write_file(path, line_directive(source.name) + source.text.substr(start));
  return path;
}

fs::path ClangJob::translate(const CompileRequest& request, IrForm form) {
  const fs::path source = write_source(request.source, ".main.cl");
  for (const SourceText& header : request.headers) write_source(header, header.name);
  const Words search{"-iquote", (fs::path(request.source.name).parent_path() / ".").string()};
  const Words language{"-D__OPENCL_VERSION__=120", "-D__IMAGE_SUPPORT__=1", "-cl-kernel-arg-info", "-Xclang",
                       "-cl-ext=-cl_khr_mipmap_image,-cl_khr_mipmap_image_writes"};
  const Words files{"-I",
                    source.parent_path(),
                    "-MD",
                    "-MT",
                    "program",
                    "-MF",
                    folder_ / "headers.d",
                    "-fdebug-compilation-dir=.",
                    "-ffile-prefix-map=" + source.string() + "=" + request.source.name};
  const auto run_front_end = [&](const Words& declarations) {
    return run_clang(search + language + files + declarations + without_optimiser() + emit_ir(form), source,
                     form == IrForm::text ? "source.ll" : "source.bc");
  };
  fs::path module;
  try {
    module = run_front_end({});
  } catch (const Failure&) {
    if (blames_options(log_)) throw Failure{CompileResult::Status::bad_options};
    // Only this header declares the functions of cl_amd_media_ops, and it is slow to read.
    if (log_.find(" 'amd_") == std::string::npos) throw;
    log_.clear();
    module = run_front_end({"-cl-no-stdinc", "-include", "opencl-c.h"});
  }
  Words read = parse_dependency_rule(read_text(folder_ / "headers.d"));
  std::erase_if(read, [&](const std::string& file) { return file.starts_with(folder_.path().native()); });
  headers_ = watched_headers(read, search + options_);
  return module;
}

fs::path ClangJob::join(const std::vector<std::span<const uint8_t>>& modules, IrForm form) {
  const auto path_of = [&](size_t index) { return folder_ / fmt::format("unit{}.bc", index); };
  Words arguments = without_optimiser() + emit_ir(form);
  for (size_t i = 0; i < modules.size(); ++i) {
    write_file(path_of(i), modules[i]);
    if (i > 0) arguments = arguments + Words{"-Xclang", "-mlink-bitcode-file", "-Xclang", path_of(i)};
  }
  return run_clang(arguments, path_of(0), form == IrForm::text ? "joined.ll" : "joined.bc");
}

ClangJob::Words ClangJob::device_library_arguments() const {
  const auto toggle = [](std::string_view name, bool on) {
    return fmt::format("oclc_{}_{}", name, on ? "on" : "off");
  };
  const bool relaxed = has_option("-cl-fast-relaxed-math");
  const bool keeps_denormals = target_.has_fast_f32_denormals && !has_option("-cl-denorms-are-zero");
  const Words libraries{
      "opencl",
      "ocml",
      "ockl",
      toggle("daz_opt", !keeps_denormals),
      toggle("unsafe_math", relaxed || has_option("-cl-unsafe-math-optimizations")),
      toggle("finite_only", relaxed || has_option("-cl-finite-math-only")),
      toggle("correctly_rounded_sqrt", has_option("-cl-fp32-correctly-rounded-divide-sqrt")),
      toggle("wavefrontsize64", true),
      fmt::format("oclc_isa_version_{}", target_.name.substr(3)),
      fmt::format("oclc_abi_version_{}00", object_version()),
  };
  Words arguments;
  for (const std::string& library : libraries) {
    arguments = arguments + Words{"-Xclang", "-mlink-builtin-bitcode", "-Xclang",
                                  toolchain_.device_libraries / (library + ".bc")};
  }
  return arguments;
}

// The device library has a printf that drops its arguments. LLVM must lower the calls before it meets that.
fs::path ClangJob::lower_printf(const fs::path& module) {
  if (optimises()) return run_clang(emit_ir(IrForm::bitcode), module, "printf.bc");
  const fs::path lowered = run_clang(emit_ir(IrForm::text), module, "printf.ll");
  write_file(lowered, repair_lowered_printf(read_text(lowered), object_version()));
  return lowered;
}

// Starting clang costs as much as compiling a small kernel, so the extra runs are only for programs
// that need them.
std::vector<uint8_t> ClangJob::generate(fs::path module, std::vector<SourceText> sources,
                                        GroupFreedom groups) {
  std::string ir = repair_ir(read_text(module));
  if (const auto service = missing_device_service(ir)) fail(fmt::format("the device has no {}", *service));
  lift_group_limits(ir, groups);
  const bool has_aperture_arguments = target_.has_flat && !target_.has_aperture_registers;
  if (has_aperture_arguments && avoid_aperture_arguments(ir, optimises()))
    options_.emplace_back(kObjectVersion4);
  write_file(module, ir);
  ProgramFacts facts{.sources = std::move(sources)};
  find_access_facts(ir, facts);
  find_pointees(ir, facts);

  if (ir.find("@printf(") != std::string::npos) {
    facts.literals = find_string_literals(ir);
    module = lower_printf(module);
  }

  Words arguments = device_library_arguments();
  if (declares_local_variables(ir)) {
    // As bitcode, since clang cannot read back all the optimised text that it prints.
    module = run_clang(arguments + emit_ir(IrForm::bitcode), module, "optimised.bc");
    arguments = without_optimiser();
    const auto print = [&](const Words& how) {
      return read_text(run_clang(arguments + how, module, "printed"));
    };
    facts.locals = find_local_variables(print(emit_ir(IrForm::text)),
                                        print({"-S", "-mllvm", "-stop-after=amdgpu-lower-module-lds"}));
  }
  const fs::path object = run_clang(arguments + Words{"-c"}, module, "program.o");
  run({toolchain_.lld, "--no-undefined", "--threads=1", "-shared", object, "-o", folder_ / "program.hsaco"});

  std::vector<uint8_t> binary = read_file(folder_ / "program.hsaco");
  attach_facts(binary, facts);
  return binary;
}

std::vector<uint8_t> ClangJob::build(const CompileRequest& request, const std::vector<SourceText>& sources) {
  const auto attempt = [&] { return generate(translate(request, IrForm::text), sources, request.groups); };
  try {
    return attempt();
  } catch (const Failure&) {
    if (log_.find("error: undefined hidden symbol") == std::string::npos) throw;
  }
  // In C99 a plain `inline` function exists only where it is inlined, which few OpenCL programs allow for.
  log_.clear();
  options_.emplace_back("-fgnu89-inline");
  return attempt();
}

}  // namespace gcn::emu
