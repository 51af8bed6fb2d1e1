// Runs the snippets in programs/ on each engine, and under --check. A file is a list of:
//
//   === A title | on=gfx803,gfx900 local=128 lds=512
//     assembly
//   => v3=0x55 v2@5=7 s2=-1 exec=0xf      Final values. A VGPR without a lane means all lanes.
//   => gfx600,gfx701: v3=0                Overrides them on some targets.
//   finds lds-race                        A kind that --check must report, or `nothing`.
//   faults text of the message
//
// The defaults are one target of each generation, one wave and 1024 bytes of LDS. The only argument is a
// buffer in which dword i holds 0x1000 + i; `arg0@i` is what it holds at the end. The text before the first
// title goes before every snippet.
#include <algorithm>
#include <catch2/catch.hpp>
#include <cstring>
#include <map>
#include <numeric>

#include "emu/check/checker.hpp"
#include "emu/launchfile/launch_set.hpp"
#include "isa/support/file.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"
#include "tests/emu/semantics/proof/engines.hpp"

namespace gcn::test {
namespace {

using NamedNumbers = std::map<std::string, std::string>;

struct Snippet {
  std::string title;
  std::vector<std::string> targets = kOneOfEachGeneration;
  emu::LaunchSpec launch{.global = {64}, .local = {64}, .lds = 1024, .arguments = {"buf:u32:256"}};
  std::string source;
  /// By target.
  std::map<std::string, NamedNumbers> values;
  std::string finding;
  std::string fault;
};

std::vector<std::string> parts_of(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(text, separator)) {
    if (!trim(part).empty()) parts.emplace_back(trim(part));
  }
  return parts;
}

NamedNumbers assignments_in(std::string_view text) {
  NamedNumbers assignments;
  for (const std::string& word : parts_of(text, ' '))
    assignments[parts_of(word, '=').at(0)] = parts_of(word, '=').at(1);
  return assignments;
}

Snippet start_snippet(std::string_view heading, const std::string& prelude) {
  const std::vector<std::string> parts = parts_of(heading, '|');
  Snippet snippet{.title = parts.at(0), .source = prelude};
  for (const auto& [key, value] : assignments_in(parts.size() > 1 ? parts[1] : "")) {
    if (key == "on") {
      snippet.targets = parts_of(value, ',');
    } else if (key == "local") {
      snippet.launch.global = snippet.launch.local = {parse_unsigned(value)};
    } else if (key == "lds") {
      snippet.launch.lds = parse_unsigned(value);
    } else {
      FAIL("unknown setting " << key);
    }
  }
  return snippet;
}

void add_values(Snippet& snippet, std::string_view line) {
  const std::vector<std::string> parts = parts_of(line.substr(0, line.find(';')), ':');
  for (const std::string& target : parts.size() > 1 ? parts_of(parts[0], ',') : snippet.targets) {
    REQUIRE(std::ranges::count(snippet.targets, target) == 1);
    for (const auto& [what, value] : assignments_in(parts.back())) snippet.values[target][what] = value;
  }
}

std::vector<Snippet> read_snippets(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  std::string prelude;
  std::vector<Snippet> snippets;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view rest = line.substr(line.find(' ') + 1);
    if (line.starts_with("=== ")) {
      snippets.push_back(start_snippet(rest, prelude));
    } else if (snippets.empty()) {
      (prelude += line) += '\n';
    } else if (line.starts_with("=> ")) {
      add_values(snippets.back(), rest);
    } else if (line.starts_with("finds ")) {
      snippets.back().finding = rest;
    } else if (line.starts_with("faults ")) {
      snippets.back().fault = rest;
    } else {
      (snippets.back().source += line) += '\n';
    }
  }
  return snippets;
}

void expect_value(const emu::LaunchSet& launch_set, const emu::LaunchResult& result, const std::string& what,
                  const std::string& text) {
  const std::vector<std::string> name_and_lane = parts_of(what, '@');
  const std::vector<std::byte> bytes = launch_set.read(name_and_lane[0], result).value().values.bytes;
  const size_t width = what == "exec" || what == "vcc" ? 8 : std::min<size_t>(4, bytes.size());
  const uint64_t number = text.starts_with('-') ? -parse_unsigned(text.substr(1)) : parse_unsigned(text);
  const uint64_t expected = width == 8 ? number : static_cast<uint32_t>(number);
  const size_t first =
      name_and_lane.size() > 1 ? parse_unsigned(name_and_lane[1], 0, bytes.size() / width - 1) : 0;
  const size_t end = name_and_lane.size() > 1 ? first + 1 : bytes.size() / width;
  uint64_t found = 0;
  for (size_t index = first; index < end; ++index) {
    std::memcpy(&found, &bytes[index * width], width);
    if (found != expected) break;
  }
  INFO(what);
  CHECK(found == expected);
}

void expect_findings(const Snippet& snippet, const emu::LaunchResult& result) {
  const auto is_wanted = [&](const emu::Finding& finding) {
    return name_of(finding.kind) == snippet.finding;
  };
  if (snippet.finding == "nothing") {
    CHECK(result.findings.empty());
  } else if (!snippet.finding.empty()) {
    CHECK(std::ranges::any_of(result.findings, is_wanted));
  }
}

void run_snippet(const Snippet& snippet, const SharedProgram& program, const NamedNumbers& values,
                 const std::vector<emu::Tool*>& tools) {
  emu::LaunchSet launch_set({.device = {.threads = 1, .max_steps = 100'000}, .launches = {snippet.launch}},
                            {.target = &program->object().target(), .programs = {program}});
  emu::Launch& launch = launch_set.prepare(0);
  std::array<uint32_t, 256> dwords{};
  std::iota(dwords.begin(), dwords.end(), 0x1000);
  launch_set.arguments()[0].argument.buffer->write(0, std::as_bytes(std::span(dwords)));
  const emu::LaunchResult result = launch.run(tools);

  std::string messages;
  for (const emu::Finding& finding : result.findings) messages += render(finding);
  INFO(messages);
  CHECK((result.status >= emu::Status::fault) == !snippet.fault.empty());
  CHECK(messages.find(snippet.fault) != std::string::npos);
  if (!tools.empty()) expect_findings(snippet, result);
  if (!result.first_wave) return;
  for (const auto& [what, text] : values) expect_value(launch_set, result, what, text);
}

TEST_CASE("Each snippet gives its values and findings, on every engine") {
  const std::string file = GENERATE("reported_faults.s", "scalar.s", "vector.s", "floats.s", "memory.s",
                                    "cdna.s", "cdna_memory.s");
  const std::vector<Snippet> snippets =
      read_snippets(GCN_SOURCE_DIR "/tests/emu/semantics/proof/programs/" + file);
  CHECK(!snippets.empty());
  for (Snippet snippet : snippets) {
    for (const std::string& target : snippet.targets) {
      INFO(file << ": " << snippet.title << ", on " << target);
      CHECK(!(snippet.values[target].empty() && snippet.finding.empty() && snippet.fault.empty()));
      SharedProgram program;
      CHECK_NOTHROW(program = build_for(target, snippet.source, file));
      if (!program) continue;
      for (const Engine& engine : all_engines()) {
        INFO(engine.name);
        const UsingEngine chosen(engine);
        check::Checker checker;
        run_snippet(snippet, program, snippet.values[target], {});
        run_snippet(snippet, program, snippet.values[target], {&checker});
      }
    }
  }
}

}  // namespace
}  // namespace gcn::test
