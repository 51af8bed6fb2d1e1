// Numbers, argument specs, .npy files and the record of initialised bytes.
#include <algorithm>
#include <catch2/catch.hpp>
#include <numeric>
#include <random>

#include "emu/launchfile/argument_spec.hpp"
#include "emu/launchfile/npy.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace gcn::emu {
namespace {

using enum ElementType;

template <class T>
std::vector<T> contents_of(std::string_view spec, const std::filesystem::path& directory = {}) {
  Device device(isa::default_target());
  const Argument argument = make_argument(spec, device, directory).argument;
  const std::span<const std::byte> bytes =
      argument.buffer ? argument.buffer->bytes() : std::span<const std::byte>(argument.bytes);
  const auto* first = reinterpret_cast<const T*>(bytes.data());
  return {first, first + bytes.size() / sizeof(T)};
}

std::vector<uint8_t> npy_file(const std::string& header, std::string_view data) {
  const std::string text =
      std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + std::string(data);
  return {text.begin(), text.end()};
}

TEST_CASE("numbers are read to their bits") {
  const auto [type, text, bits] =
      GENERATE(table<ElementType, std::string, uint64_t>({{i8, "-128", 0x80},
                                                          {i8, "0xff", 0xff},
                                                          {u16, " +65535 ", 0xffff},
                                                          {u32, "010", 10},
                                                          {i64, "-9223372036854775808", uint64_t{1} << 63},
                                                          {u64, "0XFFFFFFFFFFFFFFFF", UINT64_MAX},
                                                          {f16, "1", 0x3c00},
                                                          {f16, "65504", 0x7bff},
                                                          {f16, "6e-8", 1},
                                                          {f16, "2049", 0x6800},
                                                          {f16, "2051", 0x6802},
                                                          {f16, "-0", 0x8000},
                                                          {f32, "0.1", 0x3dcccccd},
                                                          {f32, "-inf", 0xff800000},
                                                          {f32, "0x1.8p1", 0x40400000},
                                                          {f32, "1e-45", 1},
                                                          {f64, "1E1", 0x4024000000000000}}));
  CAPTURE(text);
  CHECK(Element::parse(type, text).bits == bits);
}

TEST_CASE("what does not fit its type is refused") {
  const auto [type, text] = GENERATE(table<ElementType, std::string>({{i8, "128"},
                                                                      {i8, "-129"},
                                                                      {u32, "-1"},
                                                                      {u32, "1.5"},
                                                                      {u32, ""},
                                                                      {u64, "18446744073709551616"},
                                                                      {i32, "--1"},
                                                                      {f16, "65520"},
                                                                      {e4m3, "480"},
                                                                      {e4m3fnuz, "inf"},
                                                                      {e5m2, "1e5"},
                                                                      {fp4, "8"},
                                                                      {fp6, "nan"},
                                                                      {f32, "1e39"},
                                                                      {f32, "1,5"},
                                                                      {f32, "0x3f800000"},
                                                                      {f64, "--1"}}));
  CAPTURE(text);
  CHECK_THROWS_AS(Element::parse(type, text), InputError);
}

TEST_CASE("every finite half survives its text") {
  for (uint64_t bits = 0; bits < 0x7c00; ++bits) {
    if (Element::parse(f16, Element{f16, bits}.text()).bits != bits) FAIL(bits);
  }
  CHECK(Element{f16, 0x3555}.as_real() == 0.333251953125);
}

TEST_CASE("narrow floats are types, and the smallest are packed") {
  CHECK(contents_of<uint16_t>("buf:bf16:2:1,-2.5") == std::vector<uint16_t>{0x3f80, 0xc020});
  CHECK(contents_of<uint8_t>("e4m3:1,448") == std::vector<uint8_t>{0x38, 0x7e});
  CHECK(contents_of<uint8_t>("e4m3fnuz:1,nan") == std::vector<uint8_t>{0x40, 0x80});
  CHECK(contents_of<uint8_t>("buf:fp4:4:0.5,-6,1") == std::vector<uint8_t>{0xf1, 0x12});
  CHECK(contents_of<uint8_t>("buf:fp6:4:7.5,0,0,-7.5") == std::vector<uint8_t>{0x1f, 0, 0xfc});
  CHECK_THROWS_WITH(element_type_named("fp8"), Catch::Contains("e4m3fnuz for gfx942"));
  for (const ElementType type : {bf16, e4m3, e5m2, e4m3fnuz, e5m2fnuz, fp6, bf6, fp4}) {
    std::vector<Element> elements;
    for (uint64_t bits = 0; bits >> bits_of(type) == 0; ++bits) elements.push_back({type, bits});
    const Values values = Values::of(type, elements);
    for (const Element element : elements) {
      const Element read = values[element.bits];
      if (!std::isnan(read.as_real()) && Element::parse(type, read.text()).bits != element.bits)
        FAIL(name_of(type) << ' ' << element.bits);
    }
  }
}

TEST_CASE("specs fill values and buffers") {
  CHECK(contents_of<float>("f32:1,2,3") == std::vector<float>{1, 2, 3, 0});
  CHECK(contents_of<uint8_t>("bytes:0aFF") == std::vector<uint8_t>{10, 255});
  CHECK(contents_of<int16_t>("buf:i16:3") == std::vector<int16_t>{0, 0, 0});
  CHECK(contents_of<double>("BUF:F64:3:IOTA") == std::vector<double>{0, 1, 2});
  CHECK(contents_of<int8_t>("buf:i8:5:-1, 2") == std::vector<int8_t>{-1, 2, -1, 2, -1});
  const std::vector<float> random = contents_of<float>("buf:f32:1000:random");
  CHECK(random == contents_of<float>("buf:f32:1000:random"));
  CHECK(std::all_of(random.begin(), random.end(), [](float x) { return x >= 0 && x < 1; }));
  CHECK(std::accumulate(random.begin(), random.end(), 0.0) == Approx(500).margin(50));
}

TEST_CASE("a bad spec is named") {
  const std::string spec =
      GENERATE("5", "u33:5", "buf:u32", "buf:u32:-4", "buf:u32:2:1,2,3", "buf:u32:4:ramp",
               "buf:u64:9999999999", "buf:u32:absent.bin", "buf:absent.npy", "local:x", "bytes:123");
  CHECK_THROWS_WITH(contents_of<uint8_t>(spec), Catch::Contains("'" + spec + "'"));
}

TEST_CASE("buffers come from files") {
  const TemporaryDirectory directory;
  write_file(directory / "raw.bin", std::string_view("\1\0\2\1", 4));
  write_file(directory / "big.npy",
             npy_file("{'descr': '>i2', 'fortran_order': False, 'shape': (1, 2)}", {"\1\0\2\1", 4}));
  CHECK(contents_of<uint16_t>("buf:u16:raw.bin", directory.path()) == std::vector<uint16_t>{1, 0x102});
  CHECK(contents_of<int16_t>("buf:big.npy", directory.path()) == std::vector<int16_t>{0x100, 0x201});
  CHECK_THROWS_WITH(contents_of<uint8_t>("buf:u64:raw.bin", directory.path()),
                    Catch::Contains("no whole number of u64"));
  CHECK_THROWS_WITH(contents_of<uint8_t>("buf:f32:big.npy", directory.path()), Catch::Contains("holds i16"));
}

TEST_CASE("a damaged or unusual .npy file is refused") {
  const std::string header =
      GENERATE("{'descr': '<u4', 'fortran_order': False, 'shape': (2,)}",
               "{'descr': '<c8', 'fortran_order': False, 'shape': (1,)}",
               "{'descr': '<u2', 'fortran_order': True, 'shape': (1, 2)}",
               "{'descr': [('a', '<u4')], 'fortran_order': False, 'shape': (1,)}",
               "{'descr': '<u4', 'fortran_order': False, 'shape': (4294967296, 4294967296, 1)}",
               "{'descr': '<u4', 'fortran_order': False, 'shape': (", "{'descr':", "");
  CHECK_THROWS_AS(parse_npy(npy_file(header, "abcd")), InputError);
}

TEST_CASE("a byte set agrees with one flag per byte") {
  constexpr size_t kSize = 300;
  std::mt19937 generator(1);
  ByteSet set(kSize);
  std::vector<bool> flags(kSize);
  for (int round = 0; round < 500; ++round) {
    const size_t first = round % 7 == 0 ? 0 : generator() % kSize;
    const size_t count = round % 14 == 0 ? kSize : generator() % (kSize - first + 1);
    const bool present = generator() % 2 == 0;
    present ? set.insert(first, count) : set.erase(first, count);
    std::fill_n(flags.begin() + static_cast<int>(first), count, present);

    ByteSet copy(kSize);
    copy.copy_from(set, 0, 0, kSize);
    std::vector<bool> seen;
    for (size_t at = 0; at < kSize; ++at) seen.push_back(copy.contains(at));
    REQUIRE(seen == flags);
    REQUIRE(set.contains_all(60, 10) == (std::count(flags.begin() + 60, flags.begin() + 70, true) == 10));
  }
}

}  // namespace
}  // namespace gcn::emu
