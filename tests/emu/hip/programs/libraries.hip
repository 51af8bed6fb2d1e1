// rocPRIM, whose scan looks back at other blocks through atomic flags, and rocRAND, which brings its own fat binary.
#include <rocrand/rocrand.h>

#include <algorithm>
#include <numeric>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_scan.hpp>

#include "test.hpp"

// Whole blocks: in a partial one, rocPRIM's sort indexes LDS with keys that were never set.
constexpr size_t kCount = 15 * 4096;

// A call of rocPRIM first says how much scratch memory it needs.
template <class Call>
void with_storage(Call call) {
  size_t bytes = 0;
  MUST(call(nullptr, bytes));
  DeviceArray<char> storage(bytes);
  MUST(call(storage.get(), bytes));
}

std::vector<uint32_t> random_keys() {
  std::vector<uint32_t> keys(kCount);
  std::generate(keys.begin(), keys.end(), next_random);
  return keys;
}

void scan() {
  std::vector<uint32_t> keys = random_keys();
  DeviceArray<uint32_t> in(keys), out(kCount);
  with_storage([&](void* storage, size_t& bytes) { return rocprim::inclusive_scan(storage, bytes, in.get(), out.get(), kCount); });
  std::partial_sum(keys.begin(), keys.end(), keys.begin());
  expect(out.read() == keys, "rocPRIM's scan");
}

void sort() {
  std::vector<uint32_t> keys = random_keys();
  DeviceArray<uint32_t> in(keys), out(kCount);
  with_storage([&](void* storage, size_t& bytes) { return rocprim::radix_sort_keys(storage, bytes, in.get(), out.get(), kCount); });
  std::sort(keys.begin(), keys.end());
  expect(out.read() == keys, "rocPRIM's radix sort");
}

// Philox 4x32 with ten rounds, a key of 0 and a counter of 0 gives these, as its authors published them.
void generate() {
  rocrand_generator generator;
  MUST(rocrand_create_generator(&generator, ROCRAND_RNG_PSEUDO_PHILOX4_32_10));
  MUST(rocrand_set_seed(generator, 0));
  DeviceArray<uint32_t> numbers(4);
  MUST(rocrand_generate(generator, numbers.get(), 4));
  expect(numbers.read() == std::vector<uint32_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}, "rocRAND's Philox");
  MUST(rocrand_destroy_generator(generator));
}

int main(int argc, char** argv) { return run_parts(argc, argv, {{"scan", scan}, {"sort", sort}, {"generate", generate}}); }
