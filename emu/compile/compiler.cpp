#include "emu/compile/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emu/compile/archive.hpp"
#include "emu/compile/cache.hpp"
#include "emu/compile/clang_job.hpp"

namespace gcn::emu {
namespace {

// Raise it whenever the same request would give another result, so that older cache entries are not used.
constexpr uint32_t kRecipeVersion = 13;
constexpr uint64_t kUnitMagic = 0x31'54'49'4e'55'4e'43'47;     // "GCNUNIT1"
constexpr uint64_t kLibraryMagic = 0x31'53'42'49'4c'4e'43'47;  // "GCNLIBS1"

struct Unit {
  std::string target;
  std::vector<uint8_t> bitcode;
  std::vector<SourceText> sources;
  std::vector<std::string> options;
};

void fields(auto& archive, Unit& unit) { archive(unit.target, unit.bitcode, unit.sources, unit.options); }

std::vector<uint8_t> pack_unit(const Unit& unit, uint64_t magic = kUnitMagic) {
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

// The units to be linked.
struct UnitSet {
  UnitSet(std::span<const std::vector<uint8_t>> packed, const isa::Target& target) {
    if (packed.empty()) throw InputError("there is nothing to link");
    for (const std::vector<uint8_t>& bytes : packed) {
      uint64_t magic = 0;
      Unit& unit = units.emplace_back();
      ArchiveReader{bytes}(magic, unit);
      if (unit.target != target.name) {
        throw InputError(
            fmt::format("cannot link code for {} into a program for {}", unit.target, target.name));
      }
      sources.insert(sources.end(), unit.sources.begin(), unit.sources.end());
    }
    for (const Unit& unit : units) modules.emplace_back(unit.bitcode);
    options = shared_options(units);
  }

  std::vector<Unit> units;
  std::vector<std::span<const uint8_t>> modules;
  std::vector<SourceText> sources;
  std::vector<std::string> options;
};

std::vector<SourceText> sources_of(const CompileRequest& request) {
  std::vector<SourceText> sources = request.headers;
  sources.insert(sources.begin(), request.source);
  return sources;
}

// Whether the result may change though no file that clang reads does.
bool is_volatile(const SourceText& source) {
  const auto words = {"__DATE__", "__TIME__", "__TIMESTAMP__", "__has_include"};
  return std::any_of(words.begin(), words.end(),
                     [&](const char* word) { return source.text.find(word) != std::string::npos; });
}

// Takes the result from the cache, or has `make` produce it. `inputs` is all that `make` reads.
CompileResult cached(const std::string& step, const auto& inputs, const std::vector<SourceText>& sources,
                     const std::vector<std::string>& options, const isa::Target& target, const auto& make) {
  const Toolchain toolchain = find_toolchain();
  ArchiveWriter key;
  key(kRecipeVersion, toolchain.identity(), environment_variable("CPATH"), target.name, step, inputs, sources,
      options);
  const CacheEntry entry(key.bytes());
  if (auto result = entry.load()) return *std::move(result);

  ClangJob job(toolchain, target, options);
  try {
    const CompileResult result{CompileResult::Status::ok, make(job), job.log()};
    if (std::none_of(sources.begin(), sources.end(), is_volatile)) entry.store(result, job.headers());
    return result;
  } catch (const ClangJob::Failure& failure) {
    return {.status = failure.status, .log = job.log()};
  }
}

std::string step_name(std::string_view step, GroupFreedom groups) {
  return fmt::format("{}{}{}", step, groups.large ? " large" : "", groups.partial ? " partial" : "");
}

constexpr std::span<const std::vector<uint8_t>> kNoUnits;

}  // namespace

CompileResult build_program(const CompileRequest& request, const isa::Target& target) {
  const std::vector<SourceText> sources = sources_of(request);
  return cached(step_name("build", request.groups), kNoUnits, sources, request.options, target,
                [&](ClangJob& job) { return job.build(request, sources); });
}

CompileResult compile_unit(const CompileRequest& request, const isa::Target& target) {
  const std::vector<SourceText> sources = sources_of(request);
  return cached("compile", kNoUnits, sources, request.options, target, [&](ClangJob& job) {
    return pack_unit({std::string(target.name), read_file(job.translate(request, IrForm::bitcode)), sources,
                      request.options});
  });
}

CompileResult merge_units(std::span<const std::vector<uint8_t>> units, const isa::Target& target) {
  const UnitSet set(units, target);
  return cached("merge", units, set.sources, set.options, target, [&](ClangJob& job) {
    return pack_unit({std::string(target.name), read_file(job.join(set.modules, IrForm::bitcode)),
                      set.sources, set.options},
                     kLibraryMagic);
  });
}

CompileResult link_units(std::span<const std::vector<uint8_t>> units, const std::vector<std::string>& options,
                         const isa::Target& target, GroupFreedom groups) {
  UnitSet set(units, target);
  set.options.insert(set.options.end(), options.begin(), options.end());
  return cached(step_name("link", groups), units, set.sources, set.options, target, [&](ClangJob& job) {
    return job.generate(job.join(set.modules, IrForm::text), set.sources, groups);
  });
}

bool looks_like_unit(std::span<const uint8_t> bytes) {
  return magic_of(bytes) == kUnitMagic || looks_like_library(bytes);
}

bool looks_like_library(std::span<const uint8_t> bytes) { return magic_of(bytes) == kLibraryMagic; }

}  // namespace gcn::emu
