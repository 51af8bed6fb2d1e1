#include "emu/compile/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <utility>

#include "emu/compile/cache.hpp"
#include "emu/compile/job.hpp"
#include "emu/compile/toolchain.hpp"
#include "isa/support/log.hpp"
#include "isa/support/process.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

constexpr uint64_t kUnitMagic = 0x31'54'49'4e'55'4e'43'47;     // "GCNUNIT1"
constexpr uint64_t kLibraryMagic = 0x31'53'42'49'4c'4e'43'47;  // "GCNLIBS1"

struct Unit {
  std::string target;
  std::vector<uint8_t> bitcode;
  std::vector<SourceText> sources;
  std::vector<std::string> options;
};

void fields(auto& archive, Unit& unit) { archive(unit.target, unit.bitcode, unit.sources, unit.options); }

std::vector<uint8_t> pack_unit(const Unit& unit, uint64_t magic) {
  ArchiveWriter writer;
  writer(magic, unit);
  return writer.bytes();
}

uint64_t magic_of(std::span<const uint8_t> bytes) {
  return bytes.size() >= sizeof(uint64_t) ? load_bytes<uint64_t>(bytes.data()) : 0;
}

// The first unit's. But all share one device library, which must be as exact as any of them needs.
std::vector<std::string> shared_options(const std::vector<Unit>& units) {
  std::vector<std::string> options = units.front().options;
  for (const Unit& unit : units) {
    const auto has = [&](std::string_view option) {
      return std::find(unit.options.begin(), unit.options.end(), option) != unit.options.end();
    };
    for (const char* licence : {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations",
                                "-cl-finite-math-only", "-cl-denorms-are-zero"}) {
      if (!has(licence)) std::erase(options, licence);
    }
    if (const char* exact = "-cl-fp32-correctly-rounded-divide-sqrt"; has(exact)) options.emplace_back(exact);
  }
  return options;
}

CompileJob job_for(const CompileRequest& request, CompileJob::Output output) {
  CompileJob job{.output = output, .sources = request.headers, .options = request.options};
  job.sources.insert(job.sources.begin(), request.source);
  return job;
}

CompileJob job_for(std::span<const std::vector<uint8_t>> packed, const isa::Target& target,
                   CompileJob::Output output) {
  if (packed.empty()) throw InputError("there is nothing to link");
  CompileJob job{.input = CompileJob::Input::bitcode, .output = output};
  std::vector<Unit> units;
  for (const std::vector<uint8_t>& bytes : packed) {
    uint64_t magic = 0;
    Unit& unit = units.emplace_back();
    ArchiveReader{bytes}(magic, unit);
    if (unit.target != target.name)
      throw InputError(
          fmt::format("cannot link code for {} into a program for {}", unit.target, target.name));
    job.sources.insert(job.sources.end(), unit.sources.begin(), unit.sources.end());
    job.modules.push_back(std::move(unit.bitcode));
  }
  job.options = shared_options(units);
  return job;
}

CompileResult run_compiler(const CompileJob& job) {
  constexpr int kCannotLoad = 127;
  ArchiveWriter input;
  input(job);
  const ProcessResult process =
      run_process({job.compiler, "--serve"}, {.input = {input.bytes().begin(), input.bytes().end()}});
  if (process.out.empty()) {
    if (process.status == kCannotLoad)
      throw InputError(fmt::format("{}; 'apt install {}' provides it", trim(process.err), kCompilerPackages));
    return {.log = fmt::format("{}error: LLVM has crashed on this program (status {}); another -O level or "
                               "target may avoid that\n",
                               process.err, process.status)};
  }
  // Its log, and what options such as -v have printed.
  std::fwrite(process.err.data(), 1, process.err.size(), stderr);
  CompileResult result;
  ArchiveReader{{reinterpret_cast<const uint8_t*>(process.out.data()), process.out.size()}}(result);
  return result;
}

CompileResult carry_out(CompileJob& job, const isa::Target& target) {
  const auto started = std::chrono::steady_clock::now();
  job.target = target.name;
  if (!target.has_images && job.input != CompileJob::Input::bitcode)
    job.options.emplace_back("-U__IMAGE_SUPPORT__");
  job.compiler = find_compiler();
  job.device_libraries = find_device_libraries();
  std::optional<CompileResult> result = CacheEntry(job).load();
  if (!result) result = run_compiler(job);
  if (!result->ok() && job.with_twin) {
    // A program that can be built is never refused for --check's sake.
    job.with_twin = false;
    const std::string reason = std::exchange(result, carry_out(job, target))->log;
    if (result->ok())
      fmt::print(stderr, "gcnemu: warning: only machine code is checked, since the marked build failed:\n{}",
                 reason);
    return *std::move(result);
  }
  log_info("the build of {} for {} with '{}' {} in {:.3f} s",
           job.sources.empty() ? "units" : job.sources[0].name, job.target, fmt::join(job.options, " "),
           result->ok() ? "ended" : "failed",
           std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
  return *std::move(result);
}

CompileResult make_unit(CompileJob job, const isa::Target& target, uint64_t magic) {
  CompileResult result = carry_out(job, target);
  if (result.ok()) result.binary = pack_unit({job.target, result.binary, job.sources, job.options}, magic);
  return result;
}

}  // namespace

CompileResult build_program(const CompileRequest& request, const isa::Target& target) {
  CompileJob job = job_for(request, CompileJob::Output::code_object);
  job.groups = request.groups;
  job.with_twin = request.with_twin;
  return carry_out(job, target);
}

CompileResult compile_unit(const CompileRequest& request, const isa::Target& target) {
  return make_unit(job_for(request, CompileJob::Output::bitcode), target, kUnitMagic);
}

CompileResult merge_units(std::span<const std::vector<uint8_t>> units, const isa::Target& target) {
  return make_unit(job_for(units, target, CompileJob::Output::bitcode), target, kLibraryMagic);
}

CompileResult link_units(std::span<const std::vector<uint8_t>> units, const std::vector<std::string>& options,
                         const isa::Target& target, GroupFreedom groups, bool with_twin) {
  CompileJob job = job_for(units, target, CompileJob::Output::code_object);
  job.options.insert(job.options.end(), options.begin(), options.end());
  job.groups = groups;
  job.with_twin = with_twin;
  return carry_out(job, target);
}

bool looks_like_unit(std::span<const uint8_t> bytes) {
  return magic_of(bytes) == kUnitMagic || looks_like_library(bytes);
}

bool looks_like_library(std::span<const uint8_t> bytes) { return magic_of(bytes) == kLibraryMagic; }

}  // namespace gcn::emu
