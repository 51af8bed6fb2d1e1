#include "tests/isa/codec/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <cstdlib>
#include <cstring>

#include "isa/support/process.hpp"
#include "isa/support/text.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

// Each line is followed by an empty one, which llvm-mc skips after some errors, and by a marker.
constexpr std::string_view kMarker = "s_trap 0x7a7a";
constexpr size_t kLinesPerCase = 3;

std::string marked_source(const std::vector<std::string>& lines) {
  std::string source;
  for (const std::string& line : lines) source.append(line).append("\n\n1: ").append(kMarker).append("\n");
  return source;
}

void read_messages(std::string_view output, std::vector<Verdict>& verdicts) {
  constexpr std::string_view kFile = "<stdin>:";
  for (std::string_view line : split(output, '\n')) {
    if (!line.starts_with(kFile)) continue;
    Verdict& verdict = verdicts.at((std::atoi(line.data() + kFile.size()) - 1) / kLinesPerCase);
    for (auto [label, message] :
         {std::pair{": error: ", &verdict.error}, {": warning: ", &verdict.warning}}) {
      const size_t at = line.find(label);
      if (at != std::string_view::npos && message->empty()) *message = line.substr(at + std::strlen(label));
    }
    // These are an extension, and have tests of their own.
    if (verdict.warning.starts_with("this is an older spelling")) verdict.error = verdict.warning;
  }
}

void read_encodings(std::string_view output, std::vector<Verdict>& verdicts) {
  constexpr std::string_view kLabel = "; encoding: [";
  size_t index = 0;
  for (std::string_view line : split(output, '\n')) {
    const size_t at = line.find(kLabel);
    if (at == std::string_view::npos) continue;
    const std::string_view text = trim(line.substr(0, at));
    if (text == kMarker) {
      ++index;
    } else if (Verdict& verdict = verdicts.at(index); verdict.error.empty()) {
      verdict.text = text;
      verdict.encoding = line.substr(at + kLabel.size(), line.rfind(']') - at - kLabel.size());
    }
  }
  REQUIRE(index == verdicts.size());
}

std::vector<Verdict> verdicts_of(const std::vector<std::string>& command,
                                 const std::vector<std::string>& lines) {
  const ProcessResult result = run_process(command, {.input = marked_source(lines)});
  if (result.status > 1)
    FAIL(command[0] << " ended with:\n"
                    << result.err.substr(std::max<size_t>(result.err.size(), 2000) - 2000));
  std::vector<Verdict> verdicts(lines.size());
  read_messages(result.err, verdicts);
  read_encodings(result.out, verdicts);
  return verdicts;
}

}  // namespace

std::vector<Verdict> gcnas_verdicts(const isa::Target& target, const std::vector<std::string>& lines) {
  return verdicts_of({program_path("gcnas"), "--mcpu", std::string(target.name), "--show-encoding", "-"},
                     lines);
}

std::vector<Verdict> llvm_verdicts(const isa::Target& target, const std::vector<std::string>& lines) {
  return verdicts_of(
      {"llvm-mc-22", "-triple=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", target.name), "-show-encoding"},
      lines);
}

std::string encoding_of(std::span<const uint32_t> words) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
  return fmt::format("{:#04x}", fmt::join(bytes, bytes + words.size_bytes(), ","));
}

std::vector<const isa::Target*> distinct_targets() {
  std::vector<const isa::Target*> targets;
  for (const char* name :
       {"gfx600", "gfx701", "gfx803", "gfx810", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"}) {
    targets.push_back(isa::find_target(name));
  }
  return targets;
}

void expect_none(const isa::Target& target, const std::string& differences) {
  fmt::print("{}", differences);  // Catch would wrap the lines.
  INFO("on " << target.name << ": see above");
  CHECK(differences.empty());
}

size_t random_case_count(size_t usual) {
  const char* wish = std::getenv("GCN_RANDOM_CASES");
  return wish ? std::stoul(wish) : usual;
}

}  // namespace gcn::test
