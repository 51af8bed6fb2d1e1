#include "bench/workloads.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <random>
#include <string>

#include "isa/support/error.hpp"

namespace gcn::bench {
namespace {

using enum Element;

constexpr size_t kMi = size_t{1} << 20;

Argument input(size_t dwords, Element element = integer) {
  return {Argument::Role::input, element, 4 * dwords};
}
Argument output(size_t dwords, Element element = integer) {
  return {Argument::Role::output, element, 4 * dwords};
}
Argument value(uint32_t bits) { return {Argument::Role::value, integer, bits}; }

template <class T, class Draw>
void fill_with(std::vector<uint8_t>& bytes, Draw draw) {
  std::generate_n(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T), draw);
}

template <class Float>
bool floats_agree(std::span<const uint8_t> a, std::span<const uint8_t> b, Float tolerance) {
  const auto* first = reinterpret_cast<const Float*>(a.data());
  return std::equal(
      first, first + a.size() / sizeof(Float), reinterpret_cast<const Float*>(b.data()),
      [tolerance](Float x, Float y) { return std::abs(x - y) <= tolerance * (1 + std::abs(y)); });
}

}  // namespace

const Argument& Workload::output() const {
  return *std::find_if(arguments.begin(), arguments.end(),
                       [](const Argument& argument) { return argument.role == Argument::Role::output; });
}

const std::vector<Workload>& all_workloads() {
  static const std::vector<Workload> kAll = {
      {"sgemm",
       {512, 512},
       {16, 16},
       {input(kMi / 4, f32), input(kMi / 4, f32), output(kMi / 4, f32), value(512)}},
      {"reduce", {4 * kMi}, {256}, {input(4 * kMi), output(4 * kMi / 256)}},
      {"scan", {2 * kMi}, {256}, {input(2 * kMi), output(2 * kMi)}},
      {"bitonic", {kMi / 2}, {256}, {input(kMi / 2), output(kMi / 2)}},
      {"lookup", {kMi / 2}, {256}, {input(1024), output(kMi / 2)}},
      {"histogram", {kMi / 2}, {256}, {input(8 * kMi), output(kMi / 2)}},
      {"stencil", {2048, 2048}, {16, 16}, {input(4 * kMi, f32), output(4 * kMi, f32), value(2048)}},
      {"transpose", {2048, 2048}, {16, 16}, {input(4 * kMi), output(4 * kMi), value(2048)}},
      {"collatz", {kMi / 8}, {64}, {output(kMi / 8)}},
      {"hash", {kMi / 16}, {256}, {output(kMi / 16), value(256)}},
      {"gather", {kMi}, {256}, {input(4 * kMi), input(4 * kMi), output(kMi), value(4 * kMi - 1)}},
      {"saxpy",
       {8 * kMi},
       {256},
       {input(8 * kMi, f32), input(8 * kMi, f32), output(8 * kMi, f32),
        value(std::bit_cast<uint32_t>(1.5F))}},
      {"private_sort", {kMi / 32}, {64}, {input(40 * kMi / 32), output(kMi / 32)}},
      {"mix64", {kMi / 16}, {256}, {output(kMi / 8), value(256)}},
      {"nbody64", {2048}, {64}, {input(2048 * 8, f64), output(2048 * 8, f64)}},
      {"transcendental", {kMi}, {256}, {input(kMi, f32), output(kMi, f32)}},
  };
  return kAll;
}

const Workload& find_workload(std::string_view name) {
  for (const Workload& workload : all_workloads()) {
    if (workload.name == name) return workload;
  }
  throw InputError("no kernel is called " + std::string(name));
}

std::vector<uint8_t> initial_contents(const Argument& buffer, uint32_t seed) {
  std::vector<uint8_t> bytes(buffer.bytes_or_value);
  if (buffer.role != Argument::Role::input) return bytes;
  std::mt19937 random(seed);
  const auto fraction = [&random] { return static_cast<double>(random()) * 0x1p-32; };
  switch (buffer.element) {
    case integer: fill_with<uint32_t>(bytes, std::ref(random)); break;
    case f32: fill_with<float>(bytes, fraction); break;
    case f64: fill_with<double>(bytes, fraction); break;
  }
  return bytes;
}

bool results_agree(Element element, std::span<const uint8_t> a, std::span<const uint8_t> b) {
  if (a.size() != b.size()) return false;
  if (element == f32) return floats_agree(a, b, 1e-5F);
  if (element == f64) return floats_agree(a, b, 1e-10);
  return std::equal(a.begin(), a.end(), b.begin());
}

}  // namespace gcn::bench
