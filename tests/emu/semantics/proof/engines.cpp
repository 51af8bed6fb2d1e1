#include "tests/emu/semantics/proof/engines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "emu/check/checker.hpp"
#include "emu/launchfile/launch_set.hpp"
#include "emu/state/host_simd.hpp"
#include "isa/codec/target_names.hpp"

namespace gcn::test {

std::vector<uint64_t> run_items(const ItemKernel& kernel, const std::vector<ItemInput>& inputs,
                                const std::vector<emu::Tool*>& tools) {
  std::vector<uint64_t> results(inputs.size() * kernel.results_each);
  const emu::LaunchSpec spec{
      .kernel = kernel.name,
      .global = {inputs.size()},
      .local = {kernel.group_size},
      .arguments = {fmt::format("buf:u64:{}", 4 * inputs.size()), fmt::format("buf:u64:{}", results.size())}};
  emu::LaunchSet launch_set({.device = {.threads = 1, .max_steps = 1'000'000'000}, .launches = {spec}},
                            {.target = &kernel.program->object().target(), .programs = {kernel.program}});
  emu::Launch& launch = launch_set.prepare(0);
  launch_set.arguments()[0].argument.buffer->write(0, std::as_bytes(std::span(inputs)));
  launch.forgo_first_wave();
  const emu::LaunchResult result = launch.run(tools);
  if (result.status != emu::Status::ok) throw std::runtime_error(render(result.findings.back()));
  const std::span<const std::byte> stored = launch_set.arguments()[1].argument.buffer->bytes();
  std::memcpy(results.data(), stored.data(), stored.size());
  return results;
}

std::vector<Engine> all_engines() {
  std::vector<Engine> engines;
  for (const emu::HostSimd simd : {emu::HostSimd::portable, emu::HostSimd::avx2, emu::HostSimd::avx512}) {
    if (simd > emu::widest_host_simd()) break;
    const std::string name(name_of(simd));
    engines.push_back({name + " interpreter", "off", name});
    if (simd != emu::HostSimd::portable) engines.push_back({name + " JIT", "always", name});
  }
  return engines;
}

SharedProgram build_for(const std::string& target, const std::string& source, const std::string& name,
                        emu::BuildOptions options) {
  options.target = &isa::target_named(target);
  const emu::BuildResult built = emu::build_source(source, name, options);
  if (!built.program) throw std::runtime_error(built.messages);
  return built.program;
}

std::vector<uint64_t> run_on_every_engine(const ItemKernel& kernel, const std::vector<ItemInput>& inputs) {
  std::vector<uint64_t> first;
  const std::vector<Engine> engines = all_engines();
  for (const Engine& engine : engines) {
    const UsingEngine chosen(engine);
    const std::vector<uint64_t> results = run_items(kernel, inputs);
    if (check::Checker checker; kernel.is_checked && run_items(kernel, inputs, {&checker}) != results) {
      throw std::runtime_error("--check changes a result on the " + engine.name);
    }
    if (first.empty()) first = results;
    if (results == first) continue;
    const size_t at = std::mismatch(first.begin(), first.end(), results.begin()).first - first.begin();
    const ItemInput& input = inputs[at / kernel.results_each];
    throw std::runtime_error(
        fmt::format("result {} of ({:#x}, {:#x}, {:#x}) is {:#x} on the {}, but {:#x} on the {}",
                    at % kernel.results_each, input.a, input.b, input.c, first[at], engines.front().name,
                    results[at], engine.name));
  }
  return first;
}

}  // namespace gcn::test
