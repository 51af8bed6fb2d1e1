// Compiled kernels give what the same arithmetic gives on the host.
#include <fmt/core.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "emu/launchfile/launch_set.hpp"
#include "isa/codec/target_names.hpp"
#include "tests/support/programs.hpp"

namespace gcn::emu {
namespace {

/// kernels/usual.cl, built one way and loaded.
class UsualKernels {
 public:
  UsualKernels(const isa::Target& target, unsigned optimisation, unsigned version)
      : device_(target), module_(device_, build(target, optimisation, version)) {}

  template <class T>
  Argument buffer(const std::vector<T>& values) {
    auto memory = std::make_shared<Buffer>(device_, values.size() * sizeof(T), "a buffer");
    memory->write(0, std::as_bytes(std::span(values)));
    return Argument::of_buffer(memory);
  }

  /// Gives what argument `output` holds afterwards.
  template <class T>
  std::vector<T> run(const std::string& name, const LaunchSpec& spec, const std::vector<Argument>& arguments,
                     size_t output = 0) {
    const isa::Kernel& kernel = module_.program().kernel(name);
    const LaunchResult result = Launch(module_, kernel, shape_of(spec, kernel), arguments).run();
    for (const Finding& finding : result.findings) FAIL_CHECK(name << ": " << render(finding));
    const std::span<const std::byte> bytes = arguments[output].buffer->bytes();
    const auto* first = reinterpret_cast<const T*>(bytes.data());
    return {first, first + bytes.size() / sizeof(T)};
  }

 private:
  static std::shared_ptr<const Program> build(const isa::Target& target, unsigned optimisation,
                                              unsigned version) {
    const BuildResult built = build_file(test::source_path("tests/emu/runtime/kernels/usual.cl"),
                                         {.target = &target,
                                          .optimisation = optimisation,
                                          .cl_options = fmt::format("-mcode-object-version={}", version),
                                          .groups = {.partial = true}});
    INFO(built.messages);
    REQUIRE(built.program);
    REQUIRE(built.program->object().version() == version);
    return built.program;
  }

  Device device_;
  Module module_;
};

template <class T>
std::vector<T> random_values(size_t count, uint64_t below = 0) {
  std::mt19937_64 generator(count + below);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(below != 0 ? generator() % below : generator());
  return values;
}

void check_sgemm(UsualKernels& gpu) {
  // Small whole numbers make every sum exact, fused or not.
  constexpr int kSide = 16;
  const auto a = random_values<float>(kSide * kSide, 9);
  const auto b = random_values<float>(kSide * kSide, 13);
  std::vector<float> c(a.size());
  const Argument product = gpu.buffer(c);
  for (int i = 0; i < kSide * kSide; ++i) {
    for (int k = 0; k < kSide; ++k) c[i] += a[i / kSide * kSide + k] * b[k * kSide + i % kSide];
  }
  CHECK(gpu.run<float>("sgemm", {.global = {kSide, kSide}, .local = {8, 8}},
                       {gpu.buffer(a), gpu.buffer(b), product, Argument::of_number(kSide)}, 2) == c);
}

void check_scan(UsualKernels& gpu) {
  auto values = random_values<uint32_t>(512);
  const Argument data = gpu.buffer(values);
  for (auto group = values.begin(); group != values.end(); group += 256)
    std::partial_sum(group, group + 256, group);
  CHECK(gpu.run<uint32_t>("scan", {.global = {512}, .local = {256}}, {data, Argument::of_local(1024)}) ==
        values);
}

void check_bitonic_sort(UsualKernels& gpu) {
  auto keys = random_values<int32_t>(128);
  const Argument data = gpu.buffer(keys);
  std::sort(keys.begin(), keys.end());
  CHECK(gpu.run<int32_t>("bitonic_sort", {.local = {128}}, {data}) == keys);
}

void check_histogram(UsualKernels& gpu) {
  const auto bytes = random_values<uint8_t>(1024);
  std::vector<uint32_t> counts(16);
  const Argument bins = gpu.buffer(counts);
  for (const uint8_t byte : bytes) ++counts[byte >> 4];
  CHECK(gpu.run<uint32_t>("histogram", {.global = {1024}, .local = {128}}, {gpu.buffer(bytes), bins}, 1) ==
        counts);
}

void check_stencil(UsualKernels& gpu) {
  constexpr int kWidth = 20;
  constexpr int kHeight = 10;
  const auto in = random_values<int16_t>(kWidth * kHeight);
  std::vector<int32_t> out(in.size());
  const Argument sums = gpu.buffer(out);
  for (int i = 0; i < kWidth * kHeight; ++i) {
    for (int tap = 0; tap < 9; ++tap) {
      const int y = std::clamp(i / kWidth + tap / 3 - 1, 0, kHeight - 1);
      const int x = std::clamp(i % kWidth + tap % 3 - 1, 0, kWidth - 1);
      out[i] += (tap % 2 == 0 ? tap + 1 : -tap - 1) * in[y * kWidth + x];
    }
  }
  CHECK(gpu.run<int32_t>("stencil", {.global = {kWidth, kHeight}, .local = {16, 8}}, {gpu.buffer(in), sums},
                         1) == out);
}

void check_divergent_loops(UsualKernels& gpu) {
  std::vector<uint32_t> steps(128);
  const Argument out = gpu.buffer(steps);
  for (uint32_t i = 0; i < steps.size(); ++i) {
    for (uint32_t n = i + 5; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps[i];
  }
  CHECK(gpu.run<uint32_t>("collatz", {.global = {128}, .offset = {5}}, {out}) == steps);
}

void check_private_array(UsualKernels& gpu) {
  auto values = random_values<uint32_t>(256);
  const Argument data = gpu.buffer(values);
  for (uint32_t id = 0; id < values.size(); ++id) values[id] = id * ((values[id] % 40 + 1) % 40);
  CHECK(gpu.run<uint32_t>("private_array", {.global = {256}, .local = {128}}, {data}) == values);
}

void check_wide_integers(UsualKernels& gpu) {
  constexpr uint64_t kDivisor = 0x1'0000'0007;
  auto values = random_values<uint64_t>(64);
  const Argument data = gpu.buffer(values);
  for (uint64_t& x : values)
    x = (x * 0x9e3779b97f4a7c15U >> (x & 31)) / kDivisor + static_cast<int64_t>(x) % 1000003;
  CHECK(gpu.run<uint64_t>("wide_integers", {}, {data, Argument::of_number(kDivisor)}) == values);
}

void check_doubles(UsualKernels& gpu) {
  auto values = random_values<double>(64, 1'000'000);
  for (double& x : values) x /= 777;
  const Argument data = gpu.buffer(values);
  for (double& x : values) x = std::fma(x, 0.3, std::floor(x * 10)) / std::sqrt(x + 1);
  CHECK(gpu.run<double>("doubles", {}, {data, Argument::of_number(0.3)}) == values);
}

void check_shape_and_arguments(UsualKernels& gpu) {
  std::vector<uint32_t> expected;
  for (uint32_t z = 0; z < 2; ++z) {
    for (uint32_t x = 0; x < 5; ++x)
      expected.insert(expected.end(), {3, x < 3 ? 3U : 2U, 2, z, z + 7, 100, 33, 1009});
  }
  const std::array<float, 4> vector = {11, 22, 33, 0};
  const std::array<int32_t, 2> pair = {9, 1000};
  CHECK(
      gpu.run<uint32_t>("shape", {.global = {5, 1, 2}, .local = {3, 1, 1}, .offset = {0, 0, 7}},
                        {gpu.buffer(std::vector<uint32_t>(expected.size())), Argument::of_number<int8_t>(100),
                         Argument::of_value(std::as_bytes(std::span(vector))),
                         Argument::of_value(std::as_bytes(std::span(pair)))}) == expected);
}

void check_all_kernels(const std::string& target, unsigned optimisation, unsigned version) {
  INFO(target << " -O" << optimisation << ", code object v" << version);
  UsualKernels gpu(isa::target_named(target), optimisation, version);
  for (const auto check :
       {check_sgemm, check_scan, check_bitonic_sort, check_histogram, check_stencil, check_divergent_loops,
        check_private_array, check_wide_integers, check_doubles, check_shape_and_arguments}) {
    check(gpu);
  }
}

TEST_CASE("compiled kernels give the host's results") {
  const std::string target = GENERATE("gfx600", "gfx701", "gfx803", "gfx900", "gfx906");
  check_all_kernels(target, GENERATE(0U, 2U), 5);
}

TEST_CASE("code objects of version 4 give the same") {
  const auto [target, optimisation] =
      GENERATE(table<std::string, unsigned>({{"gfx600", 2}, {"gfx701", 0}, {"gfx803", 2}, {"gfx900", 0}}));
  check_all_kernels(target, optimisation, 4);
}

}  // namespace
}  // namespace gcn::emu
