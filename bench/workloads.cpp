#include "bench/workloads.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::bench {
namespace {

using enum Element;

constexpr size_t kMi = size_t{1} << 20;

Argument input(size_t dwords, Element element = integer, uint32_t limit = 0) {
  return {Argument::Role::input, element, 4 * dwords, limit};
}
Argument output(size_t dwords, Element element = integer) {
  return {Argument::Role::output, element, 4 * dwords};
}
Argument value(uint32_t bits) { return {Argument::Role::value, integer, bits}; }
Argument image(Argument::Role role, size_t side, size_t channels) {
  return {role, integer, side * side * channels, 0, side};
}

std::vector<Workload> buffer_workloads() {
  constexpr size_t kStream = 3'000'017;
  constexpr size_t kGreyDwords = round_up(size_t{1921} * 1081, 4) / 4;
  constexpr size_t kPixels = size_t{1000} * 750;
  constexpr size_t kRows = 300'007;
  constexpr size_t kPlain = size_t{300} * 300;
  constexpr size_t kBlocked = size_t{576} * 576;
  return {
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
      {"stream", {round_up(kStream, 64)}, {64}, {input(kStream), output(kStream), value(kStream)}},
      {"grey",
       {1936, 1088},
       {16, 16},
       {input(3 * kGreyDwords), output(kGreyDwords), value(1921), value(1081)}},
      {"blend", {2 * kMi}, {256}, {input(2 * kMi), input(2 * kMi), output(2 * kMi)}},
      {"convolve",
       {1000, 750},
       {20, 10},
       {input(kPixels, f32), input(25, f32), output(kPixels, f32), value(1000), value(750)}},
      {"calls", {kMi / 8}, {256}, {input(kMi / 8), output(kMi / 8), value(16)}},
      {"sparse_rows",
       {round_up(kRows, 128)},
       {128},
       {input(kRows + 1, rising, 13), input(12 * kRows, index, 50'000), input(12 * kRows, f32),
        input(50'000, f32), output(kRows, f32), value(kRows)}},
      {"search",
       {kMi / 4},
       {256},
       {input(100'000, rising, 20), input(kMi / 4, index, 950'000), output(kMi / 4), value(100'000)}},
      {"shuffle_sum", {2 * kMi}, {256}, {input(2 * kMi), output(2 * kMi)}},
      {"dpp_scan", {2 * kMi}, {256}, {input(2 * kMi), output(2 * kMi)}},
      {"global_atomics", {kMi}, {256}, {input(kMi), output(2000), value(1000)}},
      {"divide64", {kMi / 8}, {256}, {input(kMi / 2), output(kMi / 4)}},
      {"divide_double", {kMi / 4}, {256}, {input(kMi / 2, f64), output(kMi / 2, f64)}},
      {"plain_product",
       {304, 304},
       {16, 16},
       {input(kPlain, f32), input(kPlain, f32), output(kPlain, f32), value(300)}},
      {"blocked_product",
       {144, 144},
       {16, 16},
       {input(kBlocked, f32), input(kBlocked, f32), output(kBlocked, f32), value(576)}},
  };
}

std::vector<Workload> image_workloads() {
  constexpr Argument::Role kIn = Argument::Role::input;
  return {
      {"image_box", {512, 512}, {16, 16}, {image(kIn, 512, 1), output(kMi / 4, f32)}},
      {"image_zoom", {1024, 1024}, {16, 16}, {image(kIn, 512, 4), output(4 * kMi, f32)}},
      {"image_dilate", {720, 720}, {16, 16}, {image(kIn, 720, 4), image(Argument::Role::output, 720, 4)}},
  };
}

std::vector<Workload> matrix_workloads() {
  const auto product = [](std::string_view name, const Argument& factor, const char* options) -> Workload {
    return {name,   {2048, 8}, {256, 1}, {factor, factor, output(kMi, normal_f32), value(1024)},
            "mfma", options};
  };
  return {product("mfma_f16", input(kMi / 2, normal_f16), "-DHALVES"),
          product("mfma_f32", input(kMi, normal_f32), "")};
}

}  // namespace

const Argument& Workload::output() const {
  return *std::find_if(arguments.begin(), arguments.end(),
                       [](const Argument& argument) { return argument.role == Argument::Role::output; });
}

const std::vector<Workload>& workloads_of(Family family) {
  static const std::vector<Workload> kFamilies[] = {buffer_workloads(), image_workloads(),
                                                    matrix_workloads()};
  return kFamilies[static_cast<size_t>(family)];
}

const Workload& find_workload(std::string_view name) {
  for (const Family family : {Family::kernels, Family::images, Family::matrix}) {
    for (const Workload& workload : workloads_of(family)) {
      if (workload.name == name) return workload;
    }
  }
  throw InputError("no kernel is called " + std::string(name));
}

}  // namespace gcn::bench
