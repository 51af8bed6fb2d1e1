// Random kernels against PoCL, which runs them on the CPU. GCN_RANDOM_KERNELS=FIRST:COUNT chooses the seeds.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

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
    const std::string options = std::string(kExactOptions) + " -cl-opt-disable";
    REQUIRE(clBuildProgram(program_.get(), 1, &device_, options.c_str(), nullptr, nullptr) == CL_SUCCESS);
  }

  std::vector<uint64_t> run(const std::string& name, std::vector<ItemInput> inputs) const {
    std::vector<uint64_t> results(inputs.size() * kRandomKernelResults);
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

void compare_with_pocl(uint64_t first_seed, unsigned count) {
  const std::string source = random_kernels(first_seed, count);
  const auto name_of_kernel = [&](unsigned number) { return fmt::format("random_{}", first_seed + number); };
  const auto kept_source = [&] {
    const std::string path = fmt::format("{}/{}.cl", GCN_BINARY_DIR, name_of_kernel(0));
    write_file(path, source);
    return path;
  };
  const PoclProgram reference(source);
  std::vector<std::vector<uint64_t>> expected(count);
  for (unsigned number = 0; number < count; ++number) {
    expected[number] = reference.run(name_of_kernel(number), random_kernel_inputs(first_seed + number));
  }
  std::vector<std::string> targets = kOneOfEachGeneration;
  targets.insert(targets.end(), kCdnaChips.begin(), kCdnaChips.end());
  for (const std::string& target : targets) {
    for (const unsigned level : {0, 2}) {
      const SharedProgram program =
          build_for(target, source, "random.cl", {.optimisation = level, .cl_options = kExactOptions});
      for (unsigned number = 0; number < count; ++number) {
        INFO(name_of_kernel(number) << " on " << target << " at -O" << level);
        const ItemKernel kernel{program, name_of_kernel(number), kRandomKernelResults, kRandomKernelGroupSize,
                                true};
        std::vector<uint64_t> found;
        CHECK_NOTHROW(found = run_on_every_engine(kernel, random_kernel_inputs(first_seed + number)));
        const size_t at =
            std::mismatch(found.begin(), found.end(), expected[number].begin()).first - found.begin();
        if (at == found.size()) continue;
        FAIL_CHECK(fmt::format("result {} of work-item {} is {:#x}, and {:#x} on PoCL; see {}",
                               at % kRandomKernelResults, at / kRandomKernelResults, found[at],
                               expected[number][at], kept_source()));
      }
    }
  }
}

TEST_CASE("Random kernels give PoCL's bits on every generation, optimised or not") {
  constexpr uint64_t kKernelsPerBuild = 10;
  const TemporaryDirectory cache;
  const ScopedVariable pocl_cache("POCL_CACHE_DIR", cache.path().c_str());
  const char* const wanted = std::getenv("GCN_RANDOM_KERNELS");
  const std::vector<std::string_view> range = split(wanted != nullptr ? wanted : "1:2", ':');
  const uint64_t first = parse_unsigned(range.at(0));
  const uint64_t end = first + parse_unsigned(range.at(1), 1);
  for (uint64_t seed = first; seed < end; seed += kKernelsPerBuild)
    compare_with_pocl(seed, std::min(kKernelsPerBuild, end - seed));
}

}  // namespace
}  // namespace gcn::test
