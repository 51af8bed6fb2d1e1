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

// After some errors llvm-mc skips the next line, so every second line is empty.
std::string spaced_source(const std::vector<std::string>& lines) {
  return fmt::format("{}\n\n", fmt::join(lines, "\n\n"));
}

void read_messages(std::string_view output, std::vector<Verdict>& verdicts) {
  constexpr std::string_view kFile = "<stdin>:";
  for (std::string_view line : split(output, '\n')) {
    if (!line.starts_with(kFile)) continue;
    Verdict& verdict = verdicts.at((std::atoi(line.data() + kFile.size()) - 1) / 2);
    for (auto [label, message] :
         {std::pair{": error: ", &verdict.error}, {": warning: ", &verdict.warning}}) {
      const size_t at = line.find(label);
      if (at != std::string_view::npos && message->empty()) *message = line.substr(at + std::strlen(label));
    }
  }
}

void read_encodings(std::string_view output, std::vector<Verdict>& verdicts) {
  constexpr std::string_view kLabel = "; encoding: [";
  const auto is_accepted = [](const Verdict& verdict) { return verdict.error.empty(); };
  auto next = verdicts.begin();
  for (std::string_view line : split(output, '\n')) {
    const size_t at = line.find(kLabel);
    if (at == std::string_view::npos) continue;
    next = std::find_if(next, verdicts.end(), is_accepted);
    if (next == verdicts.end()) FAIL("an encoding of no line: " << line);
    next->text = trim(line.substr(0, at));
    next->encoding = line.substr(at + kLabel.size(), line.rfind(']') - at - kLabel.size());
    ++next;
  }
  REQUIRE(std::none_of(next, verdicts.end(), is_accepted));
}

std::vector<Verdict> verdicts_of(const std::vector<std::string>& command,
                                 const std::vector<std::string>& lines) {
  const ProcessResult result = run_process(command, {.input = spaced_source(lines)});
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
      {"llvm-mc-19", "-triple=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", target.name), "-show-encoding"},
      lines);
}

std::string encoding_of(std::span<const uint32_t> words) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
  return fmt::format("{:#04x}", fmt::join(bytes, bytes + words.size_bytes(), ","));
}

std::vector<const isa::Target*> distinct_targets() {
  std::vector<const isa::Target*> targets;
  for (const char* name : {"gfx600", "gfx701", "gfx803", "gfx810", "gfx900", "gfx906"}) {
    targets.push_back(isa::find_target(name));
  }
  return targets;
}

size_t random_case_count(size_t usual) {
  const char* wish = std::getenv("GCN_RANDOM_CASES");
  return wish ? std::stoul(wish) : usual;
}

}  // namespace gcn::test
