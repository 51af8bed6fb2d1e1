#include "tests/emu/semantics/alu/case_files.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "asm/assembler.hpp"
#include "isa/support/file.hpp"
#include "isa/support/half.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu::test {
namespace {

constexpr uint32_t kUsualMode = 0x3f0;
constexpr uint32_t kAllocatedVgprs = 20;
constexpr uint32_t kAllocatedAgprs = 4;
constexpr uint32_t kAllocatedSgprs = 32;

struct CaseLine {
  std::string place;
  std::string text;
};

/// Without comments. A line that begins with a space goes on from the one before.
std::vector<CaseLine> lines_in(const std::string& folder) {
  const std::filesystem::directory_iterator files(GCN_SOURCE_DIR "/tests/emu/semantics/alu/" + folder);
  std::vector<CaseLine> lines;
  for (const std::filesystem::path& path : std::set<std::filesystem::path>(begin(files), end(files))) {
    const std::string text = read_text(path);
    unsigned number = 0;
    for (std::string_view line : split(text, '\n')) {
      const std::string place = fmt::format("{}/{}:{}", folder, path.filename().string(), ++number);
      line = line.substr(0, line.find('#'));
      if (trim(line).empty()) continue;
      if (line.front() != ' ') lines.push_back({place, ""});
      lines.back().text += line;
    }
  }
  return lines;
}

Words words_in(std::string_view text) {
  Words words;
  for (std::string_view word : split(text, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

/// Takes `gfx8`, `gfx6-7`, `gfx906` or `gfx90a+` out of `words`. CDNA chips are there only if they are named.
std::vector<const isa::Target*> take_targets(Words& words) {
  const auto names_cdna = [](const std::string& word) {
    const isa::Target* target = isa::find_target(word.substr(0, word.find('+')));
    return target != nullptr && target->agprs != isa::AgprFile::none;
  };
  std::vector<const isa::Target*> targets =
      std::ranges::any_of(words, names_cdna) ? cdna_targets() : tested_targets();
  std::erase_if(words, [&targets](const std::string& word) {
    if (!word.starts_with("gfx")) return false;
    std::erase_if(targets, [&word](const isa::Target* target) {
      if (word.ends_with('+'))
        return target->generation < isa::find_target(word.substr(0, word.size() - 1))->generation;
      if (isa::find_target(word) != nullptr) return target->name != word;
      return target->name[3] < word[3] || target->name[3] > word.back();
    });
    return true;
  });
  return targets;
}

void add_value_cases(std::vector<ValueCase>& cases, const std::string& place,
                     const std::vector<const isa::Operation*>& operations, std::string_view text) {
  const size_t arrow = text.find("->");
  ValueCase next{.place = fmt::format("{} ({})", place, trim(text)),
                 .inputs = words_in(text.substr(0, arrow)),
                 .results = words_in(text.substr(arrow + 2)),
                 .mode = {kUsualMode}};
  const std::vector<const isa::Target*> targets = take_targets(next.inputs);
  next.clamp = std::erase(next.inputs, "clamp") != 0;
  std::erase_if(next.inputs, [&next](const std::string& word) {
    if (word.starts_with("mode=")) next.mode.bits = parse_value(word.substr(5), isa::Type::b32);
    return word.starts_with("mode=");
  });
  const size_t before = cases.size();
  for (const isa::Operation* operation : operations) {
    for (const isa::Target* target : targets) {
      next.operation = operation;
      next.target = target;
      if (operation->exists_on(*target)) cases.push_back(next);
    }
  }
  if (cases.size() == before) throw std::runtime_error(next.place + ": no target has the operation");
}

std::vector<const isa::Operation*> operations_named(const std::string& place, const Words& patterns) {
  std::vector<const isa::Operation*> found;
  for (const std::string& pattern : patterns) {
    const size_t before = found.size();
    for (const isa::Operation& operation : isa::all_operations()) {
      if (matches(pattern, operation.name)) found.push_back(&operation);
    }
    if (found.size() == before)
      throw std::runtime_error(fmt::format("{}: nothing matches {}", place, pattern));
  }
  return found;
}

std::vector<uint32_t> machine_code(const std::string& place, const isa::Target& target, std::string source) {
  std::replace(source.begin(), source.end(), ';', '\n');
  const as::Assembly assembly =
      as::assemble(source, place, {.target = &target, .format = as::OutputFormat::raw});
  if (!assembly.succeeded()) {
    throw std::runtime_error(fmt::format("{} on {}: {}", place, target.name, assembly.diagnostics[0].text));
  }
  std::vector<uint32_t> words(assembly.bytes.size() / 4);
  std::memcpy(words.data(), assembly.bytes.data(), assembly.bytes.size());
  return words;
}

}  // namespace

const std::vector<ValueCase>& value_cases() {
  static const std::vector<ValueCase> kCases = [] {
    std::vector<ValueCase> cases;
    for (const auto& [place, text] : lines_in("values")) {
      const size_t colon = text.find(':');
      const auto operations = operations_named(place, words_in(text.substr(0, colon)));
      for (std::string_view one : split(std::string_view(text).substr(colon + 1), ';')) {
        add_value_cases(cases, place, operations, one);
      }
    }
    return cases;
  }();
  return kCases;
}

const std::vector<ProgramCase>& program_cases() {
  static const std::vector<ProgramCase> kCases = [] {
    std::vector<ProgramCase> cases;
    for (const auto& [place, text] : lines_in("programs")) {
      const size_t open = text.find('{'), close = text.find('}');
      Words given = words_in(text.substr(0, open));
      for (const isa::Target* target : take_targets(given)) {
        cases.push_back({place, target, given,
                         machine_code(place, *target, text.substr(open + 1, close - open - 1)),
                         words_in(text.substr(close + 1))});
      }
    }
    return cases;
  }();
  return kCases;
}

std::vector<const isa::Target*> tested_targets() {
  std::vector<const isa::Target*> targets;
  for (const char* name : {"gfx600", "gfx701", "gfx803", "gfx900", "gfx906"})
    targets.push_back(isa::find_target(name));
  return targets;
}

std::vector<const isa::Target*> cdna_targets() {
  return {isa::find_target("gfx908"), isa::find_target("gfx90a"), isa::find_target("gfx942"),
          isa::find_target("gfx950")};
}

uint64_t parse_value(const std::string& text, isa::Type type) {
  using isa::Type;
  if (const size_t comma = text.find(','); comma != std::string::npos) {
    const Type half = type == Type::pk_f16 ? Type::f16 : type == Type::pk_bf16 ? Type::bf16 : Type::i16;
    return parse_value(text.substr(0, comma), half) | parse_value(text.substr(comma + 1), half) << 16;
  }
  size_t used = 0;
  uint64_t bits = 0;
  if (!isa::is_float(type) || (text.starts_with("0x") && text.find('p') == std::string::npos)) {
    bits = std::stoull(text, &used, 0);
  } else {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    used = end - text.c_str();
    bits = type == Type::f64    ? std::bit_cast<uint64_t>(value)
           : type == Type::f32  ? std::bit_cast<uint32_t>(static_cast<float>(value))
           : type == Type::bf16 ? std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16
                                : to_half(value);
  }
  if (used != text.size()) throw std::runtime_error("not a number: " + text);
  return isa::is_16_bit(type) ? bits & 0xffff : isa::dwords_of(type) == 1 ? bits & UINT32_MAX : bits;
}

bool matches(const std::string& pattern, std::string_view name) {
  return fnmatch(pattern.c_str(), std::string(name).c_str(), FNM_EXTMATCH) == 0;
}

StepSettings settings_for(const isa::Target& target, HostSimd simd) {
  return {.target = target,
          .vgprs = kAllocatedVgprs,
          .sgprs = kAllocatedSgprs,
          .simd = simd,
          .agprs = target.agprs == isa::AgprFile::none ? 0 : kAllocatedAgprs};
}

Wave fresh_wave() {
  static const Wave kWave = [] {
    Wave wave{.mode = {kUsualMode}};
    Lanes old;
    old.fill(kOldValue);
    wave.vgpr.assign(kAllocatedVgprs, old);
    wave.sgpr.fill(kOldValue);
    wave.sgpr[isa::kM0] = 0;
    wave.set_sgpr_pair(isa::kExec, kAllLanes);
    return wave;
  }();
  return kWave;
}

}  // namespace gcn::emu::test
