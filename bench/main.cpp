#include <algorithm>

#include <fmt/format.h>

#include "bench/compare_kernels.hpp"
#include "bench/whole_process.hpp"
#include "bench/workloads.hpp"
#include "isa/command/command.hpp"
#include "isa/support/error.hpp"

namespace gcn::bench {
namespace {

struct Part {
  std::string_view name;
  void (*measure)(const KernelOptions&);
  /// A choice of kernels leaves out the other parts, unless they are asked for.
  bool has_kernels;
};

constexpr Part kParts[] = {{"kernels", compare_kernels, true},
                           {"images", compare_images, true},
                           {"matrix", compare_matrix_products, true},
                           {"tools", compare_tools, true},
                           {"sort", compare_sorts, false},
                           {"process", [](const KernelOptions&) { measure_whole_process(); }, false}};

const Part& find_part(std::string_view name) {
  const Part* part = std::ranges::find(kParts, name, &Part::name);
  if (part == std::end(kParts)) throw InputError(fmt::format("no part is called {}", name));
  return *part;
}

void run_parts(std::vector<Part> parts, KernelOptions options) {
  for (const std::string& name : options.kernels) find_workload(name);
  if (options.peers.empty()) options.peers.emplace_back("/etc/OpenCL/vendors/pocl.icd");
  if (parts.empty()) {
    std::ranges::copy_if(kParts, std::back_inserter(parts),
                         [&](const Part& part) { return part.has_kernels || options.kernels.empty(); });
  }
  fmt::print("The best of {} rounds of {} runs. OpenCL peers: {}\n", options.rounds, options.runs,
             fmt::join(options.peers, ", "));
  for (const Part& part : parts) part.measure(options);
}

}  // namespace
}  // namespace gcn::bench

int main(int argc, char** argv) {
  using namespace gcn;
  bench::KernelOptions options;
  std::vector<bench::Part> parts;
  Option targets = target_option(add_text(options.targets));
  targets.help = "Use this chip in place of each table's own";
  targets.repeats = true;
  const Command command{
      .name = "gcnbench",
      .summary = "Time the emulator beside native code",
      .examples = {"gcnbench --quick --part kernels --mcpu gfx701 sgemm hash"},
      .options = {{"kernels", "KERNEL", "Only these kernels of bench/kernels", add_text(options.kernels),
                   true},
                  {"--part", "NAME", "Only this part: kernels, images, matrix, tools, sort or process",
                   [&parts](const std::string& name) { parts.push_back(bench::find_part(name)); }, true},
                  targets,
                  {"--peer", "FILE", "The ICD file of a platform to compare with; default Debian's PoCL",
                   add_text(options.peers), true},
                  {"--rounds", "N", "Give each platform N turns; default 3", set_number(options.rounds, 1)},
                  {"--runs", "N", "Run the kernel N times in a turn; default 5", set_number(options.runs, 1)},
                  {"--quick", "", "One turn of three runs",
                   [&options](const std::string&) {
                     options.rounds = 1;
                     options.runs = 3;
                   }}},
      .run = [&] {
        bench::run_parts(parts, options);
        return 0;
      }};
  return run_command_line(command, argc, argv);
}
