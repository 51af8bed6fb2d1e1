// gcnemu profile, occupancy and devices, and the page in a browser.
#include <unistd.h>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

using Catch::Contains;
using nlohmann::json;

/// The page's elements after its script has run, without the script and its data.
std::string rendered(const Workspace& workspace, const std::string& page) {
  std::vector<std::string> words{"chromium",
                                 "--headless",
                                 "--disable-gpu",
                                 "--disable-quic",
                                 "--no-first-run",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--disable-sync",
                                 "--user-data-dir=" + (workspace / "browser").string(),
                                 "--dump-dom",
                                 "file://" + (workspace / page).string()};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");
  const ProcessResult browser = run_process(words);
  INFO(browser.err);
  const size_t main = browser.out.find("<main>");
  REQUIRE(main != std::string::npos);
  return browser.out.substr(main);
}

size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

TEST_CASE("The transpose has a 32-way conflict, and its padded twin none") {
  const Workspace workspace;
  const ProcessResult result =
      workspace.run({"gcnemu", "profile", source_path("samples/bank_conflicts.toml"), "--report", "r.json"});
  REQUIRE(result.status == 0);
  CHECK_THAT(result.out, Contains("exact counts, not timings") &&
                             Contains("bank_conflicts.cl:13: 32-way LDS bank conflict in 'tile'") &&
                             Contains("one dword"));
  const json report = json::parse(workspace.read("r.json"));
  std::map<std::string, int> ways;
  uint64_t executed = 0;
  for (const json& instruction : report["profile"]) {
    int& worst = ways[instruction["kernel"]];
    worst = std::max<int>(worst, instruction["conflict_ways"]);
    executed += instruction["executed"].get<uint64_t>();
  }
  CHECK(ways["transpose"] == 32);
  CHECK(ways["transpose_padded"] == 1);
  CHECK(executed == report["stats"]["wave_instructions"]);
}

TEST_CASE("exec --profile prints a profile when the host program ends") {
  const Workspace workspace;
  REQUIRE(run_process({"cc", source_path("samples/opencl/host.c"), "-lOpenCL", "-o", workspace / "host"})
              .status == 0);
  const ProcessResult result = workspace.run({"gcnemu", "exec", "--profile", "--html", "p.html", "--",
                                              "./host", source_path("samples/opencl/sum.cl")});
  CHECK(result.status == 0);
  CHECK_THAT(result.err, Contains("Worst lines") && Contains("Occupancy:"));
  CHECK_THAT(workspace.read("p.html"), Contains("ds_write"));
}

TEST_CASE("occupancy from numbers and from a kernel") {
  const Workspace workspace;
  workspace.write("k.s", ".lds tile, 8192\nv_mov_b32 v83, 0\n");
  const auto [words, status, waves, limits] = GENERATE(table<std::vector<std::string>, int, int, json>({
      {{"--local", "128", "--lds", "16384"}, 0, 8, {"lds"}},
      {{"--local", "16,8"}, 0, 32, {"workgroups"}},
      {{"--local", "32", "--mcpu", "kaveri"}, 0, 40, {"waves"}},
      {{"--local", "256", "--sgprs", "102", "--mcpu", "gfx900"}, 0, 28, {"sgprs"}},
      {{"--local", "64", "--lds", "40000"}, 0, 1, {"lds"}},
      {{"--local", "64", "--lds", "40000", "--mcpu", "gfx600"}, 1, 0, {"lds"}},
      {{"--local", "1024", "--vgprs", "65"}, 1, 0, {"vgprs"}},
      {{"--local", "1025"}, 1, 0, {"waves"}},
      {{"k.s", "--local", "128"}, 0, 12, {"vgprs"}},
      {{"k.s", "--local", "128", "--lds", "8192", "--vgprs", "8"}, 0, 8, {"lds"}},
  }));
  CAPTURE(words);
  std::vector<std::string> command{"gcnemu", "occupancy", "--report", "r.json"};
  command.insert(command.end(), words.begin(), words.end());
  CHECK(workspace.run(command).status == status);
  const json report = json::parse(workspace.read("r.json"));
  CHECK(report["status"] == (status == 0 ? "ok" : "refused"));
  CHECK(report["occupancy"]["waves_per_cu"] == waves);
  CHECK(report["occupancy"]["limited_by"] == limits);
}

TEST_CASE("occupancy needs a workgroup size, and tells of wasted lanes") {
  const Workspace workspace;
  CHECK(workspace.run({"gcnemu", "occupancy"}).status == 2);
  CHECK_THAT(workspace.run({"gcnemu", "occupancy", "--local", "96"}).out,
             Contains("32 of its 128 lanes (25%) are wasted"));
}

TEST_CASE("occupancy says what it cannot count, and what can never run") {
  const Workspace workspace;
  workspace.write("k.cl", "kernel void k(local int* staged) { *staged = 1; }");
  CHECK_THAT(workspace.run({"gcnemu", "occupancy", "k.cl", "--local", "64"}).out, Contains("not counted"));
  CHECK_THAT(workspace.run({"gcnemu", "occupancy", "k.cl", "--local", "64", "--lds", "4"}).out,
             !Contains("not counted"));
  CHECK_THAT(workspace.run({"gcnemu", "occupancy", "--local", "64", "--vgprs", "300"}).err,
             Contains("a wave asks for 300 VGPRs; the limit is 256"));
}

TEST_CASE("devices lists each chip") {
  const Workspace workspace;
  CHECK_THAT(workspace.run({"gcnemu", "devices", "--report", "r.json"}).out,
             Contains("kaveri") && Contains("gfx90c"));
  std::map<std::string, json> chips;
  for (const json report = json::parse(workspace.read("r.json")); const json& chip : report["devices"])
    chips[chip["chip"]] = chip;
  CHECK(chips["kabini"]["lds_banks"] == 16);
  CHECK(chips["hawaii"]["cus"] == 44);
  CHECK(chips["polaris10"]["waves_per_cu"] == 32);
}

TEST_CASE("The page draws everything, and the user's text stays text") {
  const Workspace workspace;
  workspace.write("<i>.s",
                  "s_mov_b32 m0, -1 ; </script><img src=x onerror=document.body.remove()> <!-- \xff\n"
                  "v_lshlrev_b32 v1, 7, v0\n"
                  "ds_write_b32 v1, v0\n");
  const ProcessResult result = workspace.run({"gcnemu", "profile", "<i>.s", "--lds", "4096", "--global",
                                              "192", "--cus", "1", "--check", "--html", "p.html"});
  CHECK(result.status == 1);
  const std::string page = rendered(workspace, "p.html");
  CHECK_THAT(page, Contains("&lt;/script&gt;&lt;img src=x") && Contains("&lt;i&gt;.s") && !Contains("<img") &&
                       !Contains("<i>"));
  CHECK_THAT(page, Contains("lds-out-of-range") && Contains("×32") && Contains("waves per CU against VGPRs"));
  CHECK(occurrences(page, ", bank 0</title>") == 32);
  CHECK(occurrences(page, "class=\"window\"") == 3);
}

}  // namespace gcn::test
