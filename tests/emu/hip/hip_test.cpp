// Programs that hipcc has built, unmodified, under `gcnemu exec`.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "isa/support/text.hpp"
#include "tests/support/programs.hpp"

namespace gcn::hip {
namespace {

using Catch::Contains;
using Catch::EndsWith;
using Words = std::vector<std::string>;

struct HipRun : test::Workspace {
  ProcessResult exec(Words options, const std::string& program, const std::string& part = "") const {
    const std::filesystem::path path = GCN_HIP_PROGRAMS "/" + program;
    std::filesystem::remove(*this / "module.co");
    std::filesystem::create_symlink(path.parent_path() / "module.co", *this / "module.co");
    options.insert(options.begin(), {"gcnemu", "exec"});
    options.insert(options.end(), {"--", path});
    if (!part.empty()) options.push_back(part);
    return run(options);
  }

  /// Those of the severity "error", from r.json.
  std::vector<nlohmann::json> errors() const {
    std::vector<nlohmann::json> found = nlohmann::json::parse(read("r.json"))["findings"];
    std::erase_if(found, [](const nlohmann::json& finding) { return finding["severity"] != "error"; });
    return found;
  }
};

const auto kChips = {"gfx803", "gfx900", "gfx906", "gfx90a", "gfx942"};

std::string built_for(const std::string& chip, const std::string& program) {
  const bool is_cdna = chip == "gfx90a" || chip == "gfx942";
  return is_cdna && program != "libraries" ? "cdna/" + program : program;
}

TEST_CASE_METHOD(HipRun, "correct programs pass, and --check finds no error in them") {
  const std::string chip = GENERATE(from_range(kChips));
  const std::string program = GENERATE("basics", "api", "libraries");
  // Debian's rocRAND has no code for it.
  if (program == "libraries" && chip == "gfx942") return;
  INFO(program << " on " << chip);
  const ProcessResult plain = exec({"--mcpu", chip}, built_for(chip, program));
  CHECK_THAT(plain.out, EndsWith("PASS\n"));
  CHECK(plain.status == 0);
  const ProcessResult checked =
      exec({"--mcpu", chip, "--check", "--report", "r.json"}, built_for(chip, program));
  CHECK(checked.out == plain.out);
  // The one program asks for launches that are refused.
  for (const nlohmann::json& error : errors()) CHECK((program == "api" && error["kind"] == "launch-refused"));
  CHECK_THAT(checked.err, !Contains("checked 0 launches"));
}

TEST_CASE_METHOD(HipRun, "--check names the line of each planted bug") {
  const std::string chip = GENERATE(from_range(kChips));
  const std::string kind = GENERATE("lds-race", "lds-out-of-range", "global-out-of-range", "use-after-free",
                                    "global-uninitialized");
  INFO(kind << " on " << chip);
  CHECK(exec({"--mcpu", chip, "--check", "--report", "r.json"}, built_for(chip, "bugs"), kind).status == 1);
  REQUIRE(errors().size() == 1);
  const nlohmann::json error = errors().front();
  CHECK(error["kind"] == kind);
  const std::string source = read_text(test::source_path("tests/emu/hip/programs/bugs.hip"));
  const auto is_planted = [&](const nlohmann::json& place) {
    return place["line"] > 0 &&
           split(source, '\n').at(place["line"].get<size_t>() - 1).ends_with("// " + kind);
  };
  CHECK(std::ranges::any_of(error["places"], is_planted));
}

TEST_CASE_METHOD(HipRun, "streams that nothing orders race, and memory is named after its allocation") {
  CHECK_THAT(
      exec({"--check"}, "bugs", "host-race").err,
      Contains("hipMemsetAsync writes bytes of the hipMalloc at test.hpp:") && Contains("[host-race]"));
  CHECK(exec({"--check"}, "bugs", "ordered").status == 0);
  CHECK(exec({"--check"}, "bugs", "none").status == 0);
}

TEST_CASE_METHOD(HipRun, "a refusal says why") {
  CHECK_THAT(exec({}, "api", "refusals").err, Contains("2048") && Contains("70000 bytes of LDS") &&
                                                  Contains("16 bytes past the end of the hipMalloc") &&
                                                  Contains("hipIpcGetMemHandle gives hipErrorNotSupported"));
}

TEST_CASE_METHOD(HipRun, "a fault reaches the program, and fails exec") {
  const ProcessResult result = exec({}, "api", "faults");
  CHECK_THAT(result.out, EndsWith("PASS\n"));
  CHECK(result.status == 1);
}

TEST_CASE_METHOD(HipRun, "allocations may be large, and many") {
  CHECK(exec({}, "api", "large").status == 0);
}

TEST_CASE_METHOD(HipRun, "the device is the newest chip that the program has code for") {
  CHECK_THAT(exec({}, "api", "properties").out, Catch::StartsWith("gfx906"));
  CHECK(exec({}, "libraries", "generate").status == 0);
  CHECK_THAT(exec({"--mcpu", "hawaii"}, "basics").err,
             Contains("gfx1030") && Contains("gfx803") && Contains("none for gfx701"));
  CHECK_THAT(exec({}, "sample").err, Contains("has code for gfx1030"));
}

TEST_CASE_METHOD(HipRun, "saved launches replay, with their variables and what their pointers reach") {
  REQUIRE(exec({"--save-launch", "saved"}, "basics").status == 0);
  CHECK_THAT(run({"gcnemu", "test", "saved"}).out, EndsWith("12 passed, 0 failed\n"));
}

TEST_CASE_METHOD(HipRun, "the tools tell apart the arguments whose memory was allocated on one line") {
  const std::string profile =
      exec({"--profile", "--kernel", "correct", "--save-launch", "saved"}, "bugs").err;
  CHECK_THAT(profile,
             Contains("argument 0 'in', the hipMalloc at") && Contains("argument 1 'out', the hipMalloc at"));
  CHECK_THAT(run({"gcnemu", "run", "saved/correct-1.toml"}).out, Contains("(out) = i32[128]: 127 126"));
  CHECK_THAT(exec({"--check"}, "bugs", "global-uninitialized").err, Contains("(argument 0 'fresh', address"));
}

TEST_CASE_METHOD(HipRun, "each soname has the structures of its version") {
  const auto [library, wanted] =
      GENERATE(table<std::string, std::string>({{"libamdhip64.so.5", "5 64 gfx906 1\n"},
                                                {"/opt/rocm/lib/libamdhip64.so.6", "6 64 gfx906 2\n"},
                                                {"libamdhip64.so", "7 64 gfx906 2\n"}}));
  CHECK(run({"gcnemu", "exec", "--", "/usr/bin/python3", test::source_path("tests/emu/hip/versions.py"),
             library})
            .out == wanted);
}

TEST_CASE("every function of AMD's library is exported, under its version") {
  const auto exports_of = [](const std::string& library) {
    return run_process({"nm", "--dynamic", "--defined-only", "--format=just-symbols", library}).out;
  };
  const std::string ours = exports_of(GCN_BINARY_DIR "/lib/gcnemu/libgcnemu-hip.so");
  const std::string theirs =
      exports_of(std::string(trim(run_process({"cc", "-print-file-name=libamdhip64.so.5"}).out)));
  REQUIRE_THAT(theirs, Contains("hipMalloc@@hip_4.2"));
  for (const std::string_view name : split(theirs, '\n')) {
    if (name.find("@@") == name.npos || name.starts_with("hip_")) continue;
    INFO(name);
    CHECK(ours.find(std::string(name) + "\n") != ours.npos);
  }
}

}  // namespace
}  // namespace gcn::hip
