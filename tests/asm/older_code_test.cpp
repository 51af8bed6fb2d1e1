// Code objects of version 2 and 3, with LLVM 14 as the oracle; targets with features; and other runtimes'
// objects.
#include <elf.h>

#include <catch2/catch.hpp>

#include "isa/codec/target_id.hpp"
#include "isa/object/code_object.hpp"
#include "isa/support/error.hpp"
#include "tests/asm/objects.hpp"

namespace gcn::test {
namespace {

using Catch::Contains;
using Words = std::vector<std::string>;

void check_against_llvm14(const Workspace& workspace, const std::string& source, const std::string& chip,
                          const std::string& version) {
  const std::string option = "--amdhsa-code-object-version=" + version;
  run_tool(workspace, {"llvm-mc-14", "-triple=amdgcn-amd-amdhsa", "-mcpu=" + chip, option, "-filetype=obj",
                       source, "-o", "theirs.o"});
  const ProcessResult ours = workspace.run({"gcnas", "-c", "-mcpu=" + chip, option, source, "-o", "ours.o"});
  REQUIRE_THAT(ours.err, Catch::Equals(""));
  CHECK_THAT(differences(object_facts(workspace, "ours.o"), object_facts(workspace, "theirs.o")),
             Catch::Equals(""));
}

std::string output_of(const Workspace& workspace, const std::string& file, Words words) {
  words.insert(words.begin(), {"gcnemu", "run", file, "--print", "arg0"});
  const ProcessResult result = workspace.run(words);
  return result.err + result.out;
}

}  // namespace

TEST_CASE("what clang 14 writes for versions 2 and 3 assembles, lists and runs") {
  const auto [chip, version] = GENERATE(table<std::string, std::string>(
      {{"gfx701", "2"}, {"gfx803", "2"}, {"gfx906", "2"}, {"gfx803", "3"}, {"gfx906", "3"}}));
  CAPTURE(chip, version);
  const Workspace workspace;
  run_tool(workspace,
           {"clang-14", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-S", "-mcpu=" + chip,
            "-mcode-object-version=" + version, source_path("tests/asm/cases/older.cl"), "-o", "compiled.s"});
  check_against_llvm14(workspace, "compiled.s", chip, version);
  run_tool(workspace, {"ld.lld-19", "-shared", "theirs.o", "-o", "linked.hsaco"});

  const std::string listing = workspace.run({"gcndis", "theirs.o"}).out;
  CHECK_THAT(listing, !Contains(".long") && Contains(version == "2" ? "ValueKind:" : ".value_kind:"));
  workspace.write("listing.s", listing);
  REQUIRE(workspace.run({"gcnas", "-c", "listing.s", "-o", "again.o"}).err.empty());
  CHECK(workspace.run({"gcndis", "again.o"}).out == listing);

  for (const char* file : {"compiled.s", "theirs.o", "linked.hsaco", "listing.s"}) {
    CHECK_THAT(output_of(workspace, file,
                         {"--local", "4", "--offset", "1000", "--arg", "buf:u32:4", "--arg", "i8:2", "--arg",
                          "local:16", "--arg", "bytes:00000000000000000000000064000000"}),
               Contains("1112 1108 1104 1100"));
  }
}

TEST_CASE("a hand-written kernel of version 2 runs, also where only a note names its chip") {
  const Workspace workspace;
  const std::string source = source_path("tests/asm/cases/version2.s");
  check_against_llvm14(workspace, source, "gfx803", "2");
  std::vector<uint8_t> object = read_file(workspace / "theirs.o");
  store_bytes<uint32_t>(&object[offsetof(Elf64_Ehdr, e_flags)], 0);
  write_file(workspace / "noted.o", object);
  workspace.write("listing.s", workspace.run({"gcndis", "noted.o"}).out);
  for (const std::string& file : Words{source, "noted.o", "listing.s"})
    CHECK_THAT(output_of(workspace, file, {"--local", "4", "--global", "12", "--arg", "buf:u32:4"}),
               Contains("30 31 32 33"));

  // Whatever byte is damaged, the reader gives an object or a message.
  size_t refused = 0;
  for (size_t at = 0; at < object.size(); ++at) {
    std::vector<uint8_t> damaged = object;
    damaged[at] ^= 0xc1;
    try {
      isa::CodeObject(damaged, "damaged.o").load(0);
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("YAML that only LLVM's reader takes means what it means to LLVM") {
  const Workspace workspace;
  workspace.write("in.s", read_text(source_path("tests/asm/cases/version2.s")) + R"(
.amd_amdgpu_hsa_metadata
{ Version: [ 1, 0 ],
    Kernels:
    - { Name: count, SymbolName: 'count@kd', Language: OpenCL C,
        Attrs:
          { ReqdWorkGroupSize: [ 4, 2, 1 ] }
        Args:
        - { Name: flag, Size: 1, Align: 1, ValueKind: ByValue, TypeName: 'it''s}' }
        - { Name: out, Size: 8, Align: 8, ValueKind: GlobalBuffer, TypeName: 'uint*', AddrSpaceQual: Global }
      }
}
.end_amd_amdgpu_hsa_metadata
)");
  run_tool(workspace, {"llvm-mc-14", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx803",
                       "--amdhsa-code-object-version=2", "-filetype=obj", "in.s", "-o", "theirs.o"});
  REQUIRE_THAT(workspace.run({"gcnas", "-c", "in.s"}).err, Catch::Equals(""));
  for (const char* file : {"theirs.o", "in.o"}) {
    const isa::KernelMetadata kernel =
        isa::CodeObject(read_file(workspace / file), file).kernels().at(0).metadata.value();
    CHECK(kernel.reqd_workgroup_size == std::array{4U, 2U, 1U});
    REQUIRE(kernel.args.size() == 2);
    CHECK(std::tuple(kernel.args[0].type_name, kernel.args[1].offset, kernel.args[1].value_kind) ==
          std::tuple(std::string("it's}"), 8U, std::string("global_buffer")));
  }
}

TEST_CASE("objects for PAL and Mesa are listed, and neither run nor come back as something else") {
  const auto [triple, name] = GENERATE(table<std::string, std::string>(
      {{"amdgcn-amd-amdpal", "PAL"}, {"amdgcn-mesa-mesa3d", "Mesa"}, {"amdgcn--", "Mesa"}}));
  const Workspace workspace;
  workspace.write("k.cl", "kernel void k(global int* out) { *out = 1; }");
  run_tool(workspace, {"clang-19", "-target", triple, "-mcpu=gfx803", "-nogpulib", "-O2", "-c", "k.cl"});
  const std::string listing = workspace.run({"gcndis", "k.o"}).out;
  CHECK_THAT(listing, Contains("s_endpgm"));
  const ProcessResult again = workspace.run({"gcnas", "-"}, {.input = listing});
  CHECK(again.status == 1);
  CHECK_THAT(again.err, Contains("code for " + name));
  CHECK_THAT(workspace.run({"gcnemu", "run", "k.o"}).err, Contains("object for " + name));
}

TEST_CASE("a binary of AMD's old OpenCL driver is called what it is") {
  std::vector<uint8_t> file;
  append_bytes(
      file, Elf32_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                       .e_type = ET_EXEC,
                       .e_machine = 0x3fd,
                       .e_version = EV_CURRENT});
  CHECK_THROWS_WITH(isa::CodeObject(file, "tahiti.bin"), Contains("old OpenCL driver"));
}

TEST_CASE("features and generic targets decide where code runs") {
  const auto [code, device, runs] = GENERATE(table<const char*, const char*, bool>({
      {"gfx906", "gfx906:xnack-", true},
      {"gfx906:sramecc+:xnack-", "vega20", true},
      {"gfx906:xnack+", "GFX906:XNACK-", false},
      {"amdgcn-amd-amdhsa--gfx906+xnack", "gfx906:sramecc+", false},
      {"gfx901", "gfx900:xnack+", true},
      {"amdgcn-amd-amdhsa--gfx9-generic:xnack-", "gfx90c", true},
      {"gfx9-generic", "gfx803", false},
      {"gfx900", "gfx9-generic", false},
  }));
  CAPTURE(code, device);
  CHECK(isa::TargetId::parse(code).runs_on(isa::TargetId::parse(device)) == runs);
}

TEST_CASE("features come from the command line in either form") {
  const Workspace workspace;
  workspace.write(
      "in.s",
      "k: s_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n"
      ".amdhsa_reserve_xnack_mask 0\n.end_amdhsa_kernel\n");
  CHECK_THAT(workspace.run({"gcnas", "in.s", "--mcpu", "gfx906"}).err, Contains("gfx906:xnack- in --mcpu"));
  run_tool(workspace, {"llvm-mc-19", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-mattr=-xnack",
                       "-filetype=obj", "in.s", "-o", "theirs.o"});
  for (const auto& [first, second] :
       {std::pair{"--mcpu", "gfx906:xnack-"}, {"-mcpu=gfx906", "-mattr=-xnack"}}) {
    REQUIRE(workspace.run({"gcnas", "-c", "in.s", first, second}).status == 0);
    CHECK(differences(object_facts(workspace, "in.o"), object_facts(workspace, "theirs.o")).empty());
    CHECK(workspace.run({"gcnemu", "run", "in.s", first, second}).status == 0);
  }
  CHECK_THAT(workspace.run({"gcnemu", "run", "in.o", "--mcpu", "gfx906:xnack+"}).err,
             Contains("cannot run on gfx906:xnack+"));
}

TEST_CASE("code for a generic target has what all its chips share, and runs on each") {
  const Workspace workspace;
  const std::string head =
      ".amdgcn_target \"amdgcn-amd-amdhsa--gfx9-generic\"\n.amdhsa_code_object_version 6\n";
  const std::string source = head + "v_add3_u32 v1, 1, 2, 4\ns_endpgm\n";
  REQUIRE(run_gcnas(workspace, source, {"-c"}).status == 0);
  REQUIRE(run_llvm_mc(workspace, source, "theirs.o").status == 0);
  CHECK(differences(object_facts(workspace, "in.o"), object_facts(workspace, "theirs.o")).empty());
  for (const char* file : {"in.s", "theirs.o"}) {
    CHECK(workspace.run({"gcnemu", "run", file}).status == 0);
    CHECK_THAT(workspace.run({"gcnemu", "run", file, "--mcpu", "gfx906", "--print", "v1"}).out,
               Contains(" 7"));
    CHECK(workspace.run({"gcnemu", "run", file, "--mcpu", "gfx803"}).status != 0);
  }
  CHECK(run_gcnas(workspace, head + "v_mad_mix_f32 v0, v1, v2, v3\n", {}).status == 1);
}

TEST_CASE("gcndis reads words in hexadecimal, and lists a packed instruction whatever its unused bit") {
  const Workspace workspace;
  const Words list = {"gcndis", "--mcpu", "gfx900", "-"};
  const std::string listing =
      workspace.run(list, {.input = "1000: D38F0007 0x18020903 // old\r\n[0x07,0x40,0x8f,0xd3] 18020903"})
          .out;
  CHECK_THAT(listing, Contains("\tv_pk_add_f16 v7, v3, v4\n") && !Contains(".long"));
  CHECK(workspace.run({"gcnas", "--format", "raw", "-o", "-", "-"}, {.input = listing}).out ==
        std::string("\x07\x00\x8f\xd3\x03\x09\x02\x18\x07\x40\x8f\xd3\x03\x09\x02\x18", 16));
  CHECK_THAT(workspace.run({"gcndis", "--format", "hex", "-"}, {.input = "bf810000\nbf8100"}).err,
             Contains("line 2: 'bf8100'"));
}

TEST_CASE("the text of llvm-objdump assembles to the code that it shows") {
  const Workspace workspace;
  const std::string source = "first: v_mov_b32 v0, 1234\nagain: s_cbranch_scc0 again\nsecond: s_endpgm\n";
  REQUIRE(run_gcnas(workspace, source, {"-c"}).status == 0);
  const std::string code = run_gcnas(workspace, source, {"--format", "raw", "-o", "-"}).out;
  const std::string dump = run_tool(workspace, {"llvm-objdump-19", "-d", "in.o"});
  CHECK(run_gcnas(workspace, dump, {"--format", "raw", "-o", "-"}).out == code);
}

}  // namespace gcn::test
