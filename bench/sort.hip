// gcnbench-sort RUNS: prints the number of keys, and the best seconds of std::sort and of rocPRIM's radix
// sort. Fails if their results differ.

#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include <rocprim/device/device_radix_sort.hpp>

// Up to about a million keys, rocPRIM would merge instead.
constexpr size_t kKeys = 1'500'000;
constexpr size_t kBytes = kKeys * sizeof(unsigned);

static void require(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "error: %s\n", hipGetErrorString(status));
  std::exit(2);
}

template <class Work>
static double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main(int argc, char** argv) {
  std::vector<unsigned> keys(kKeys);
  std::generate(keys.begin(), keys.end(), std::mt19937(1));
  unsigned* in = nullptr;
  unsigned* out = nullptr;
  void* scratch = nullptr;
  size_t scratch_bytes = 0;
  require(hipMalloc(&in, kBytes));
  require(hipMalloc(&out, kBytes));
  require(hipMemcpy(in, keys.data(), kBytes, hipMemcpyHostToDevice));
  require(rocprim::radix_sort_keys(nullptr, scratch_bytes, in, out, kKeys));
  require(hipMalloc(&scratch, scratch_bytes));

  double host = INFINITY;
  double device = INFINITY;
  for (int runs = argc > 1 ? std::atoi(argv[1]) : 1; runs > 0; --runs) {
    std::vector<unsigned> expected = keys;
    host = std::min(host, seconds_of([&] { std::sort(expected.begin(), expected.end()); }));
    device = std::min(device, seconds_of([&] {
                        require(rocprim::radix_sort_keys(scratch, scratch_bytes, in, out, kKeys));
                        require(hipDeviceSynchronize());
                      }));
    std::vector<unsigned> found(kKeys);
    require(hipMemcpy(found.data(), out, kBytes, hipMemcpyDeviceToHost));
    if (found != expected) {
      std::fprintf(stderr, "error: rocPRIM's result is not std::sort's\n");
      return 1;
    }
  }
  std::printf("%zu %g %g\n", kKeys, host, device);
}
