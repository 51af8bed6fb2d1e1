#include "bench/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace gcn::bench {
namespace {

template <class T, class Draw>
void fill_with(std::vector<uint8_t>& bytes, Draw draw) {
  std::generate_n(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T),
                  [&draw] { return static_cast<T>(draw()); });
}

template <class Float>
bool floats_agree(std::span<const uint8_t> a, std::span<const uint8_t> b, Float tolerance) {
  const auto* first = reinterpret_cast<const Float*>(a.data());
  return std::equal(
      first, first + a.size() / sizeof(Float), reinterpret_cast<const Float*>(b.data()),
      [tolerance](Float x, Float y) { return std::abs(x - y) <= tolerance * (1 + std::abs(y)); });
}

}  // namespace

std::vector<uint8_t> initial_contents(const Argument& argument, uint32_t seed) {
  std::vector<uint8_t> bytes(argument.bytes_or_value);
  if (argument.role != Argument::Role::input) return bytes;
  std::mt19937 random(seed);
  const auto fraction = [&random] { return static_cast<double>(random()) * 0x1p-32; };
  const auto index = [&] { return random() % argument.limit; };
  const auto rising = [&index, next = size_t{0}]() mutable { return std::exchange(next, next + index()); };
  const auto normal = [&random, bell = std::normal_distribution<float>()]() mutable { return bell(random); };
  switch (argument.element) {
    case Element::integer: fill_with<uint32_t>(bytes, random); break;
    case Element::index: fill_with<uint32_t>(bytes, index); break;
    case Element::rising: fill_with<uint32_t>(bytes, rising); break;
    case Element::f32: fill_with<float>(bytes, fraction); break;
    case Element::f64: fill_with<double>(bytes, fraction); break;
    case Element::normal_f32: fill_with<float>(bytes, normal); break;
    case Element::normal_f16: fill_with<_Float16>(bytes, normal); break;
  }
  return bytes;
}

bool results_agree(Element element, std::span<const uint8_t> a, std::span<const uint8_t> b) {
  if (a.size() != b.size()) return false;
  if (element == Element::f32) return floats_agree(a, b, 1e-5F);
  if (element == Element::normal_f32) return floats_agree(a, b, 5e-4F);
  if (element == Element::f64) return floats_agree(a, b, 1e-10);
  return std::equal(a.begin(), a.end(), b.begin());
}

}  // namespace gcn::bench
