// Random kernels against PoCL, which runs them on the CPU. GCN_RANDOM_KERNELS=FIRST:COUNT chooses the seeds
// of the large ones, and GCN_SMALL_KERNELS those of the small ones.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

#include "emu/compile/cache.hpp"
#include "isa/support/file.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"
#include "tests/emu/semantics/proof/engines.hpp"
#include "tests/emu/semantics/proof/random_kernels.hpp"

namespace gcn::test {
namespace {

constexpr const char* kExactOptions = "-w -cl-fp32-correctly-rounded-divide-sqrt";

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

cl_device_id pocl_device() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  clGetPlatformIDs(platforms.size(), platforms.data(), &count);
  cl_device_id device = nullptr;
  for (size_t index = 0; index < std::min<size_t>(count, platforms.size()); ++index) {
    std::array<char, 256> name{};
    clGetPlatformInfo(platforms[index], CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    if (std::string_view(name.data()) != "Portable Computing Language") continue;
    clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
  }
  INFO("this test needs PoCL");
  REQUIRE(device != nullptr);
  return device;
}

class PoclProgram {
 public:
  explicit PoclProgram(const std::string& source) {
    const char* text = source.c_str();
    program_.reset(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, nullptr));
    // Unoptimised code is quicker to make, and shares fewer of LLVM's passes with what it is compared to.
    const std::string options = std::string(kExactOptions) + " -cl-opt-disable -DALL_IN_ONE";
    REQUIRE(clBuildProgram(program_.get(), 1, &device_, options.c_str(), nullptr, nullptr) == CL_SUCCESS);
  }

  std::vector<uint64_t> run(const std::string& name, std::vector<ItemInput> inputs,
                            size_t results_each) const {
    std::vector<uint64_t> results(inputs.size() * results_each);
    const Owned<cl_kernel> kernel(clCreateKernel(program_.get(), name.c_str(), nullptr), clReleaseKernel);
    const Owned<cl_mem> in = argument(kernel.get(), 0, inputs.data(), std::span(inputs).size_bytes());
    const Owned<cl_mem> out = argument(kernel.get(), 1, results.data(), std::span(results).size_bytes());
    const size_t global = inputs.size(), local = kRandomKernelGroupSize;
    REQUIRE(clEnqueueNDRangeKernel(queue_.get(), kernel.get(), 1, nullptr, &global, &local, 0, nullptr,
                                   nullptr) == CL_SUCCESS);
    REQUIRE(clEnqueueReadBuffer(queue_.get(), out.get(), CL_TRUE, 0, std::span(results).size_bytes(),
                                results.data(), 0, nullptr, nullptr) == CL_SUCCESS);
    return results;
  }

 private:
  Owned<cl_mem> argument(cl_kernel kernel, cl_uint index, void* data, size_t bytes) const {
    cl_mem buffer = clCreateBuffer(context_.get(), CL_MEM_COPY_HOST_PTR, bytes, data, nullptr);
    REQUIRE(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer) == CL_SUCCESS);
    return {buffer, clReleaseMemObject};
  }

  cl_device_id device_ = pocl_device();
  Owned<cl_context> context_{clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr),
                             clReleaseContext};
  Owned<cl_command_queue> queue_{clCreateCommandQueue(context_.get(), device_, 0, nullptr),
                                 clReleaseCommandQueue};
  Owned<cl_program> program_{nullptr, clReleaseProgram};
};

/// Half are any bits. The others lie near a power of two or its negative, where integers carry and saturate.
std::vector<ItemInput> random_kernel_inputs(uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto number = [&]() -> uint64_t {
    const uint64_t bits = random();
    if (bits % 2 == 0) return random();
    const uint64_t near_power = (uint64_t{1} << (bits >> 8) % 64) + (bits >> 16) % 3 - 1;
    return bits % 4 == 1 ? near_power : -near_power;
  };
  std::vector<ItemInput> inputs(size_t{4} * kRandomKernelGroupSize);
  for (ItemInput& input : inputs) input = {number(), number(), number(), number()};
  return inputs;
}

/// The kernels of one source.
struct RandomProgram {
  uint64_t first_seed;
  std::string source;
  unsigned results_each;

  std::string name_of(unsigned number) const { return fmt::format("random_{}", first_seed + number); }

  SharedProgram build(std::string_view target, unsigned level) const {
    return build_for(std::string(target), source, "random.cl",
                     {.optimisation = level, .cl_options = kExactOptions});
  }

  void compare(const std::vector<uint64_t>& found, const uint64_t* expected) const {
    const size_t at = std::mismatch(found.begin(), found.end(), expected).first - found.begin();
    if (at == found.size()) return;
    const std::string path = fmt::format("{}/{}.cl", GCN_BINARY_DIR, name_of(0));
    write_file(path, source);
    FAIL_CHECK(fmt::format("result {} of work-item {} is {:#x}, and {:#x} on PoCL; see {}", at % results_each,
                           at / results_each, found[at], expected[at], path));
  }
};

void compare_large_kernels(uint64_t first_seed, unsigned count) {
  const RandomProgram kernels{first_seed, random_kernels(first_seed, count), kRandomKernelResults};
  const PoclProgram reference(kernels.source);
  std::vector<std::vector<uint64_t>> expected(count);
  for (unsigned number = 0; number < count; ++number) {
    expected[number] = reference.run(kernels.name_of(number), random_kernel_inputs(first_seed + number),
                                     kRandomKernelResults);
  }
  std::vector<std::string> targets = kOneOfEachGeneration;
  targets.insert(targets.end(), kCdnaChips.begin(), kCdnaChips.end());
  for (const std::string& target : targets) {
    for (const unsigned level : {0, 2}) {
      const SharedProgram program = kernels.build(target, level);
      for (unsigned number = 0; number < count; ++number) {
        INFO(kernels.name_of(number) << " on " << target << " at -O" << level);
        const ItemKernel kernel{program, kernels.name_of(number), kRandomKernelResults,
                                kRandomKernelGroupSize, true};
        std::vector<uint64_t> found;
        CHECK_NOTHROW(found = run_on_every_engine(kernel, random_kernel_inputs(first_seed + number)));
        kernels.compare(found, expected[number].data());
      }
    }
  }
}

constexpr unsigned kSmallKernelsPerBuild = 50;

/// As `turn` goes on, all targets of the generations from `first` to `last` come up.
std::string_view target_in_turn(isa::Generation first, isa::Generation last, uint64_t turn) {
  std::vector<std::string_view> names;
  for (const isa::Target& target : isa::all_targets()) {
    if (target.generation >= first && target.generation <= last) names.push_back(target.name);
  }
  return names[turn % names.size()];
}

void compare_small_kernels(uint64_t first_seed, unsigned count) {
  using enum isa::Generation;
  const RandomProgram kernels{first_seed, small_random_kernels(first_seed, count), kSmallKernelResults};
  const std::vector<ItemInput> inputs = random_kernel_inputs(first_seed);
  const std::vector<uint64_t> expected =
      PoclProgram(kernels.source).run("all_in_one", inputs, size_t{count} * kSmallKernelResults);
  const uint64_t turn = first_seed / kSmallKernelsPerBuild;
  for (const auto& [target, level] : {std::pair{target_in_turn(gfx6, gfx7, turn), 2U},
                                      {target_in_turn(gfx8, gfx8, turn), 2U},
                                      {target_in_turn(gfx9, gfx9, turn), 2U},
                                      {target_in_turn(gfx908, gfx950, turn), 2U},
                                      {target_in_turn(gfx6, gfx950, turn), 0U}}) {
    const SharedProgram program = kernels.build(target, level);
    for (unsigned number = 0; number < count; ++number) {
      INFO(kernels.name_of(number) << " on " << target << " at -O" << level);
      std::vector<uint64_t> found;
      CHECK_NOTHROW(
          found = run_items({program, kernels.name_of(number), kSmallKernelResults, kRandomKernelGroupSize},
                            inputs));
      kernels.compare(found, &expected[number * inputs.size() * kSmallKernelResults]);
    }
  }
}

void for_chosen_seeds(const char* variable, const char* usual, uint64_t per_build,
                      void (*compare)(uint64_t, unsigned)) {
  static const TemporaryDirectory cache;  // PoCL keeps the first one that it is given.
  const ScopedVariable pocl_cache("POCL_CACHE_DIR", cache.path());
  const char* const wanted = std::getenv(variable);
  const std::vector<std::string_view> range = split(wanted != nullptr ? wanted : usual, ':');
  const uint64_t first = parse_unsigned(range.at(0));
  const uint64_t end = first + parse_unsigned(range.at(1), 1);
  for (uint64_t seed = first; seed < end; seed += per_build) compare(seed, std::min(per_build, end - seed));
}

TEST_CASE("Random kernels give PoCL's bits on every generation, optimised or not") {
  for_chosen_seeds("GCN_RANDOM_KERNELS", "1:2", 10, compare_large_kernels);
}

TEST_CASE("Small random kernels give PoCL's bits") {
  for_chosen_seeds("GCN_SMALL_KERNELS", "0:100", kSmallKernelsPerBuild, compare_small_kernels);
}

TEST_CASE("A seed gives the same kernel, whichever compiler has built this test") {
  CHECK(emu::digest_of(random_kernels(1, 20) + small_random_kernels(1, 100)) ==
        "764954b61d88efbd12fbef5c25bc7e91");
}

}  // namespace
}  // namespace gcn::test
