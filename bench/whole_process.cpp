#include "bench/whole_process.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "emu/compile/toolchain.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/process.hpp"

namespace gcn::bench {
namespace {

double best_milliseconds(const std::vector<std::string>& command, int runs) {
  double best = INFINITY;
  for (; runs > 0; --runs) {
    const auto start = std::chrono::steady_clock::now();
    const ProcessResult run = run_process(command);
    if (run.status != 0) throw InputError(fmt::format("{} failed:\n{}", command.front(), run.err));
    best = std::min(
        best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

double peak_mebibytes(std::vector<std::string> command) {
  command.insert(command.begin(), {"time", "--format=%M"});
  return std::stod(run_process(command).err) / 1024;
}

// It has no buffers, so all memory that it takes is the emulator's.
constexpr std::string_view kGridKernel = R"(
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_xor_b32 v1, 0x100, v1
  ds_read_b32 v2, v1
)";

// The peer is the one command with which a user would build the same kernel.
void measure_builds() {
  const TemporaryDirectory directory;
  const std::string source = directory / "small.cl";
  write_file(source, "kernel void k(global float* x) { x[get_global_id(0)] *= 2; }\n");
  const auto run_with_cache = [&](const std::string& cache) {
    return best_milliseconds({"env", "GCNEMU_CACHE_DIR=" + cache, GCN_EMULATOR, "run", source, "--mcpu",
                              "gfx900", "--arg", "buf:f32:64"},
                             10);
  };
  const double clang = best_milliseconds(
      {"env", "clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-mcode-object-version=5", "-O2",
       "-g", "--rocm-device-lib-path=" + emu::find_device_libraries().string(), source, "-o",
       directory / "small.hsaco"},
      10);
  const double cold = run_with_cache("off");
  fmt::print(
      "Building and running a small OpenCL kernel: {:.0f} ms, {:.2f} times one clang command; {:.1f} ms from "
      "the cache\n",
      cold, cold / clang, run_with_cache(directory / "cache"));
}

}  // namespace

void measure_whole_process() {
  const double sample = best_milliseconds({GCN_EMULATOR, "run", GCN_SOURCE_DIR "/samples/reduce.toml"}, 20);
  fmt::print("\nAssembling and running samples/reduce.toml: {:.1f} ms ({:.1f} ms for the program `true`)\n",
             sample, best_milliseconds({"true"}, 20));

  measure_builds();

  const TemporaryDirectory directory;
  write_file(directory / "grid.s", kGridKernel);
  const auto with_items = [&](const char* items) -> std::vector<std::string> {
    return {GCN_EMULATOR, "run",  directory / "grid.s", "--global", items, "--local", "256",
            "--lds",      "1024", "--threads",          "1"};
  };
  const std::vector<std::string> small = with_items("51200000");
  const std::vector<std::string> large = with_items("512000000");
  fmt::print("Ten times the grid: {:.1f} times the time, and {:.1f} MiB against {:.1f} MiB\n",
             best_milliseconds(large, 3) / best_milliseconds(small, 3), peak_mebibytes(large),
             peak_mebibytes(small));
}

}  // namespace gcn::bench
