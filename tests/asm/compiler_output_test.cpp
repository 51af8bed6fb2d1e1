// What clang writes, through gcnas and through llvm-mc.
#include <catch2/catch.hpp>
#include <cstdlib>

#include "tests/asm/objects.hpp"

namespace gcn::test {
namespace {

void check_compiler_output(const std::string& source) {
  const Workspace workspace;
  const ProcessResult ours = run_gcnas(workspace, source, {"-c", "-o", "ours.o"});
  const ProcessResult theirs = run_llvm_mc(workspace, source, "theirs.o");
  if (ours.status != 0 || !ours.err.empty() || theirs.status != 0) {
    FAIL_CHECK("gcnas: " << ours.err.substr(0, 600) << "\nllvm-mc: " << theirs.err.substr(0, 600));
    return;
  }
  CHECK_THAT(differences(object_facts(workspace, "ours.o"), object_facts(workspace, "theirs.o")),
             Catch::Equals(""));
  CHECK_THAT(differences(debug_facts(workspace, "ours.o"), debug_facts(workspace, "theirs.o")),
             Catch::Equals(""));
  run_tool(workspace, {"ld.lld-19", "-shared", "ours.o", "-o", "linked.hsaco"});
  CHECK_THAT(run_gcnas(workspace, source, {"-o", "ours.hsaco"}).err, Catch::Equals(""));
  run_tool(workspace, {"llvm-readelf-19", "--all", "--notes", "--hash-symbols", "ours.o", "ours.hsaco"});
  run_tool(workspace, {"llvm-dwarfdump-19", "--all", "ours.hsaco"});
}

}  // namespace

TEST_CASE("compiled OpenCL C gives llvm-mc's object, which links") {
  const Workspace workspace;
  for (std::vector<std::string> command : std::vector<std::vector<std::string>>{
           {"-mcpu=gfx600", "-O2", "-mcode-object-version=4"},
           {"-mcpu=gfx701", "-O0", "-g"},
           {"-mcpu=gfx802", "-O2", "-gdwarf-4", "-ffunction-sections", "-fdata-sections"},
           {"-mcpu=gfx900", "-O0", "-mcode-object-version=4", "-fstack-size-section"},
           {"-mcpu=gfx906:xnack-", "-O2", "-g", "-gembed-source"}}) {
    INFO(command[0]);
    command.insert(command.begin(), {"clang-19", "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-nogpulib",
                                     "-S", "-o", "-", source_path("tests/asm/cases/program.cl")});
    check_compiler_output(run_tool(workspace, command));
  }
}

TEST_CASE("so does what clang 22 writes for CDNA") {
  const Workspace workspace;
  for (std::vector<std::string> command : std::vector<std::vector<std::string>>{
           {"-mcpu=gfx908", "-O2", "-mcode-object-version=4"},
           {"-mcpu=gfx90a:xnack-", "-O2", "-mtgsplit"},
           {"-mcpu=gfx942", "-O0", "-g"},
           {"-mcpu=gfx950", "-O2", "-mllvm", "-amdgpu-kernarg-preload-count=8"}}) {
    INFO(command[0]);
    command.insert(command.begin(), {"clang-22", "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-nogpulib",
                                     "-w", "-S", "-o", "-", source_path("tests/asm/cases/program.cl")});
    check_compiler_output(run_tool(workspace, command));
  }
}

TEST_CASE("so does every file in the folder GCN_ASSEMBLY_FOLDER", "[.sweep]") {
  const char* folder = std::getenv("GCN_ASSEMBLY_FOLDER");
  REQUIRE(folder != nullptr);
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    INFO(file.path());
    check_compiler_output(read_text(file.path()));
  }
}

}  // namespace gcn::test
