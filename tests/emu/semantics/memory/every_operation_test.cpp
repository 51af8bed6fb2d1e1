// Walks the table and checks the value of every memory operation on every generation. What an operation
// should do is read from its mnemonic, not from the table's description of it.
#include <fmt/core.h>
#include <algorithm>
#include <bit>
#include <catch2/catch.hpp>
#include <cmath>
#include <set>

#include "isa/codec/operation.hpp"
#include "tests/emu/semantics/memory/machine.hpp"

namespace gcn::emu::test {
namespace {

/// Every third lane is inactive.
constexpr LaneMask kSomeLanes = 0xb6db'6db6'db6d'b6db;

struct Mnemonic {
  std::string text;

  bool has(std::string_view part) const { return (text + '$').find(part) != std::string::npos; }
  bool is(std::string_view prefix) const { return text.starts_with(prefix); }
  bool is_scalar() const { return is("s_"); }

  /// At one address.
  unsigned bytes() const {
    for (const auto& [part, count] : std::initializer_list<std::pair<const char*, unsigned>>{{"x16", 64},
                                                                                             {"x8", 32},
                                                                                             {"x4", 16},
                                                                                             {"b128", 16},
                                                                                             {"x3", 12},
                                                                                             {"b96", 12},
                                                                                             {"x2", 8},
                                                                                             {"64$", 8},
                                                                                             {"byte", 1},
                                                                                             {"8$", 1},
                                                                                             {"8_", 1},
                                                                                             {"short", 2},
                                                                                             {"_u16", 2},
                                                                                             {"_i16", 2},
                                                                                             {"_b16", 2}}) {
      if (has(part)) return count;
    }
    return 4;
  }
};

std::string registers(char file, unsigned first, unsigned bytes) {
  return fmt::format("{}[{}:{}]", file, first, first + (bytes - 1) / 4);
}

/// One instruction on a fresh machine. Data comes from register 16 on, and results go to 24 (VGPRs) or
/// 32 (SGPRs). Each lane has 64 bytes of memory to itself.
class Trial {
 public:
  Trial(const char* target, Mnemonic mnemonic) : name(std::move(mnemonic)), machine(target) {
    machine.set_exec(kSomeLanes);
    machine.set_vgpr(1, [&](unsigned lane) { return name.is("scratch") ? 0 : 64 * lane; });
    machine.set_vgpr_pair(2, [&](unsigned lane) { return machine.buffer_address + 64 * lane; });
    for (unsigned number = 16; number < 24; ++number) {
      machine.set_vgpr(number, [&](unsigned lane) { return 0x9e37'79b9 * (64 * number + lane); });
      machine.wave.sgpr[number] = machine.v(number, 0);
    }
    if (name.is("s_scratch")) machine.wave.set_sgpr_pair(4, machine.wave.scratch.address());
    if (name.has("addtid")) machine.set_m0(0);
    machine.settings.ecc_is_off = true;
  }

  LaneMask lanes() const { return name.is_scalar() ? 1 : kAllLanes; }
  char file() const { return name.is_scalar() ? 's' : 'v'; }
  unsigned result() const { return name.is_scalar() ? 32 : 24; }
  uint32_t& reg(unsigned number, unsigned lane) {
    return name.is_scalar() ? machine.wave.sgpr[number] : machine.wave.vgpr[number][lane];
  }

  std::byte& memory(unsigned lane, unsigned byte) {
    if (name.is("scratch")) return machine.scratch()[byte / 4 * 256 + 4 * lane + byte % 4];
    if (name.is("s_scratch")) return machine.scratch()[byte];
    if (name.has("addtid")) return machine.lds()[4 * lane + byte];
    return (name.is("ds_") ? machine.lds() : Bytes(machine.buffer))[64 * lane + byte];
  }

  uint64_t read(unsigned lane, unsigned first, unsigned bytes) {
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes; ++i) value |= std::to_integer<uint64_t>(memory(lane, first + i)) << 8 * i;
    return value;
  }

  void write(unsigned lane, unsigned first, unsigned bytes, uint64_t value) {
    for (unsigned i = 0; i < bytes; ++i) memory(lane, first + i) = static_cast<std::byte>(value >> 8 * i);
  }

  /// `result` and `data` are operands, or empty.
  void run(const std::string& result, const std::string& data, const char* modifiers = "") {
    std::vector<std::string> operands{result, "v1", data};
    if (name.has("addtid")) operands = {result, data};
    if (name.is("flat")) operands = {result, "v[2:3]", data};
    if (name.is("global")) operands = {result, "v1", data, "s[4:5]"};
    if (name.is("scratch")) operands = {result, "v1", data, "off"};
    if (name.is("buffer")) operands = {data.empty() ? result : data, "v1", "s[8:11]", "0 offen"};
    if (name.is_scalar())
      operands = {data.empty() ? result : data, name.has("buffer") ? "s[8:11]" : "s[4:5]", "0"};
    std::erase(operands, "");
    std::string line = name.text;
    for (size_t i = 0; i < operands.size(); ++i) line += (i == 0 ? " " : ", ") + operands[i];
    machine.run(line + modifiers);
  }

  Mnemonic name;
  Machine machine;
};

void check_load(Trial& trial) {
  const Mnemonic& name = trial.name;
  const unsigned bytes = name.bytes();
  trial.run(registers(trial.file(), trial.result(), bytes), "");
  std::vector<uint32_t> expected;
  std::vector<uint32_t> actual;
  for_each_lane(trial.lanes(), [&](unsigned lane) {
    for (unsigned done = 0; done < bytes; done += 4) {
      auto value = static_cast<uint32_t>(trial.read(lane, done, std::min(bytes, 4U)));
      if (name.has("sbyte") || name.has("_i8")) value = static_cast<int8_t>(value);
      if (name.has("sshort") || name.has("_i16")) value = static_cast<int16_t>(value);
      if (name.has("d16$")) value = (value & 0xffff) | (Machine::kUntouched & 0xffff0000);
      if (name.has("d16_hi")) value = value << 16 | (Machine::kUntouched & 0xffff);
      expected.push_back(has_lane(kSomeLanes, lane) ? value : Machine::kUntouched);
      actual.push_back(trial.reg(trial.result() + done / 4, lane));
    }
  });
  CHECK(actual == expected);
}

void check_store(Trial& trial) {
  const unsigned bytes = trial.name.bytes();
  // One byte more than the store, which must stay.
  const unsigned seen = trial.name.has("addtid") ? bytes : bytes + 1;
  const auto snapshot = [&] {
    std::vector<uint64_t> all;
    for_each_lane(trial.lanes(), [&](unsigned lane) {
      for (unsigned i = 0; i < seen; ++i) all.push_back(trial.read(lane, i, 1));
    });
    return all;
  };
  std::vector<uint64_t> expected = snapshot();
  for_each_lane(trial.lanes() & kSomeLanes, [&](unsigned lane) {
    for (unsigned i = 0; i < bytes; ++i) {
      const unsigned from = i + (trial.name.has("d16_hi") ? 2 : 0);
      expected[lane * seen + i] = trial.reg(16 + from / 4, lane) >> 8 * (from % 4) & 0xff;
    }
  });
  trial.run("", registers(trial.file(), 16, bytes));
  CHECK(snapshot() == expected);
}

/// read2, write2 and wrxchg2, with lane 0 alone.
void check_two_addresses(Trial& trial) {
  const Mnemonic& name = trial.name;
  const unsigned bytes = name.bytes();
  const unsigned step = bytes * (name.has("st64") ? 64 : 1);
  const auto pair = [&](unsigned first) {
    return trial.reg(first, 0) | (bytes == 8 ? uint64_t{trial.reg(first + 1, 0)} << 32 : 0);
  };
  const auto in_memory = [&] {
    return std::pair(trial.read(0, 3 * step, bytes), trial.read(0, step, bytes));
  };
  const auto before = in_memory();
  trial.machine.set_exec(1);
  trial.run(name.has("write") ? "" : registers('v', 24, 2 * bytes),
            name.has("read") ? "" : registers('v', 16, bytes) + ", " + registers('v', 20, bytes),
            " offset0:3 offset1:1");
  CHECK(in_memory() == (name.has("read") ? before : std::pair(pair(16), pair(20))));
  if (!name.has("write")) CHECK(std::pair(pair(24), pair(24 + bytes / 4)) == before);
}

template <class Float, class Word>
Word expected_float_atomic(const Mnemonic& name, Word old_bits, Word data_bits, Word other_bits) {
  const auto old = std::bit_cast<Float>(old_bits);
  const auto data = std::bit_cast<Float>(data_bits);
  if (name.has("cmpst")) return old == data ? other_bits : old_bits;
  if (name.has("cmpswap")) return old == std::bit_cast<Float>(other_bits) ? data_bits : old_bits;
  return std::bit_cast<Word>(name.has("add")   ? old + data
                             : name.has("min") ? std::fmin(old, data)
                                               : std::fmax(old, data));
}

bool works_on_floats(const Mnemonic& name) {
  return name.has("_f32") || name.has("_f64") || name.has("atomic_f");
}

/// `data` and `other` are the first and the second operand as written.
template <class Word>
Word expected_atomic(const Mnemonic& name, Word old, Word data, Word other) {
  using Signed = std::make_signed_t<Word>;
  if (works_on_floats(name)) {
    return expected_float_atomic<std::conditional_t<sizeof(Word) == 4, float, double>>(name, old, data,
                                                                                       other);
  }
  const bool is_signed = name.has("_i32") || name.has("_i64") || name.has("_sm");
  if (name.has("min")) return is_signed ? std::min<Signed>(old, data) : std::min(old, data);
  if (name.has("max")) return is_signed ? std::max<Signed>(old, data) : std::max(old, data);
  if (name.has("cmpst")) return old == data ? other : old;
  if (name.has("cmpswap")) return old == other ? data : old;
  if (name.has("swap") || name.has("wrxchg") || name.has("write")) return data;
  if (name.has("_add")) return old + data;
  if (name.has("_sub")) return old - data;
  if (name.has("_rsub")) return data - old;
  if (name.has("_inc")) return old < data ? old + 1 : 0;
  if (name.has("_dec")) return old != 0 && old <= data ? old - 1 : data;
  if (name.has("_and")) return old & data;
  if (name.has("_or")) return old | data;
  if (name.has("_xor")) return old ^ data;
  if (name.has("mskor")) return (old & ~data) | other;
  if (name.has("wrap")) return old < data ? old + other : old - data;
  if (!name.has("condxchg")) throw std::runtime_error("no expected value for " + name.text);
  auto dwords = std::bit_cast<std::array<uint32_t, sizeof(Word) / 4>>(old);
  for (unsigned i = 0; i < dwords.size(); ++i) {
    if (static_cast<int32_t>(data >> 32 * i) < 0) dwords[i] = data >> 32 * i & 0x7fff'ffff;
  }
  return std::bit_cast<Word>(dwords);
}

template <class Word>
Word atomic_operand(const Mnemonic& name, unsigned choice) {
  using Float = std::conditional_t<sizeof(Word) == 4, float, double>;
  constexpr Word kTop = Word{1} << (8 * sizeof(Word) - 1);
  constexpr std::array<Word, 8> kIntegers{5, 0, 1, 0xffff'fffe, kTop - 1, kTop, kTop + 7, ~Word{0}};
  constexpr std::array<Float, 8> kFloats{1.5, -1.5, 0, 0.1F, -7, 1e30F, 3, -1e-20F};
  return works_on_floats(name) ? std::bit_cast<Word>(kFloats[choice % 8]) : kIntegers[choice % 8];
}

bool can_return(const Trial& trial) {
  if (trial.name.is("ds_")) return trial.name.has("rtn");
  return trial.machine.generation() != isa::Generation::gfx908 || !works_on_floats(trial.name);
}

void run_atomic(Trial& trial, unsigned bytes) {
  const Mnemonic& name = trial.name;
  const std::string result = registers(trial.file(), 24, bytes);
  if (name.is("image")) {
    const ImageDescriptor image{.base = trial.machine.buffer_address,
                                .type = ImageType::image_1d,
                                .format = {DataFormat::bits_32, NumberFormat::uint},
                                .width = 1024};
    trial.machine.set_sgprs(32, image.encode(trial.machine.settings.target));
    trial.machine.set_vgpr(1, [](unsigned lane) { return 16 * lane; });
    trial.machine.wave.vgpr[0] = trial.machine.wave.vgpr[1];
    const char* operands =
        name.has("cmpswap") ? "v[16:17], v0, s[32:39] dmask:3" : "v16, v0, s[32:39] dmask:1";
    trial.machine.run(fmt::format("{} {} unorm glc", name.text, operands));
  } else if (!name.is("ds_")) {
    const bool has_scopes = trial.machine.settings.target.has_cache_scopes && !name.is_scalar();
    trial.run(can_return(trial) ? result : "",
              registers(trial.file(), 16, name.has("cmpswap") ? 2 * bytes : bytes),
              !can_return(trial) ? ""
              : has_scopes       ? " sc0"
                                 : " glc");
  } else if (name.has("src2")) {
    trial.run("", "", " offset:4");
  } else {
    const bool has_two = name.has("cmpst") || name.has("mskor") || name.has("wrap");
    const std::string second = has_two ? ", " + registers('v', 16 + bytes / 4, bytes) : "";
    trial.run(name.has("rtn") ? result : "", registers('v', 16, bytes) + second);
  }
}

/// The lanes try all pairs of eight values. A scalar instruction takes the pair `first_choice`.
template <class Word>
void check_atomic(Trial& trial, unsigned first_choice) {
  const Mnemonic& name = trial.name;
  constexpr unsigned kDwords = sizeof(Word) / 4;
  const bool returns = can_return(trial);
  const unsigned result = name.is("ds_") || name.is("flat") || name.is("global") ? 24 : 16;
  std::vector<uint64_t> expected;
  for_each_lane(trial.lanes(), [&](unsigned lane) {
    const unsigned choice = first_choice + lane;
    const auto old = atomic_operand<Word>(name, choice);
    const std::array operands{atomic_operand<Word>(name, choice / 8), atomic_operand<Word>(name, choice / 2)};
    trial.write(lane, 0, sizeof old, old);
    trial.write(lane, 16, sizeof old, operands[0]);
    for (unsigned i = 0; i < 2 * kDwords; ++i)
      trial.reg(16 + i, lane) = operands[i / kDwords] >> 32 * (i % kDwords);
    expected.push_back(expected_atomic(name, old, operands[0], operands[1]));
    if (returns) expected.push_back(old);
  });
  trial.machine.set_exec(kAllLanes);
  run_atomic(trial, sizeof(Word));
  std::vector<uint64_t> actual;
  for_each_lane(trial.lanes(), [&](unsigned lane) {
    actual.push_back(trial.read(lane, 0, sizeof(Word)));
    if (returns)
      actual.push_back(trial.reg(result, lane) |
                       (kDwords == 2 ? uint64_t{trial.reg(result + 1, lane)} << 32 : 0));
  });
  CHECK(actual == expected);
}

void check_atomic(Trial& trial) {
  for (unsigned choice = 0; choice < (trial.name.is_scalar() ? 64 : 1); choice += 5) {
    trial.name.bytes() == 4 ? check_atomic<uint32_t>(trial, choice) : check_atomic<uint64_t>(trial, choice);
  }
}

/// An element of four 8-bit unorm components, which stand for 1, 0.2, 0 and 0.6.
void check_format(Trial& trial) {
  const Mnemonic& name = trial.name;
  Machine& machine = trial.machine;
  constexpr uint32_t kElement = 0x99'00'33'ff;
  const auto count = static_cast<unsigned>(name.text.size() - name.text.rfind('_') - 1);
  std::vector<uint32_t> values{0x3f80'0000, 0x3e4c'cccd, 0, 0x3f19'999a};
  if (name.has("d16")) values = {0x3c00, 0x3266, 0, 0x38cd};
  values.resize(count);
  if (name.has("d16") && machine.generation() >= isa::Generation::gfx9) {
    values.push_back(0);
    for (unsigned i = 0; i < count; i += 2) values[i / 2] = values[i] | values[i + 1] << 16;
    values.resize((count + 1) / 2);
    if (count == 1) values[0] = name.has("hi") ? 0x3c00'beef : 0xdead'3c00;
    if (count == 3) values[1] |= 0xdead'0000;
  }
  BufferDescriptor descriptor = machine.whole_buffer();
  if (name.is("buffer")) descriptor.format = {DataFormat::bits_8_8_8_8, NumberFormat::unorm};
  machine.describe_buffer(descriptor);
  machine.set_exec(1);
  const std::string line =
      fmt::format("{} {}, off, s[8:11], 0 {}", name.text, registers('v', 24, 4 * values.size()),
                  name.is("buffer") ? "" : "format:[BUF_DATA_FORMAT_8_8_8_8]");
  if (name.has("store")) {
    for (unsigned i = 0; i < values.size(); ++i) trial.reg(24 + i, 0) = values[i];
    machine.run(line);
    CHECK(peek(machine.buffer, 0) == (kElement & first_lanes(8 * count)));
    return;
  }
  poke(machine.buffer, 0, kElement);
  machine.run(line);
  for (unsigned i = 0; i < values.size(); ++i) CHECK(trial.reg(24 + i, 0) == values[i]);
  CHECK(trial.reg(24 + values.size(), 0) == Machine::kUntouched);
}

/// A 2x2 image of 8-bit signed integers, and a second level of one texel.
void check_texel_access(Trial& trial) {
  const Mnemonic& name = trial.name;
  Machine& machine = trial.machine;
  const ImageDescriptor image{.base = machine.buffer_address,
                              .format = {DataFormat::bits_8, NumberFormat::sint},
                              .width = 2,
                              .height = 2,
                              .pitch = 2,
                              .last_level = 1};
  machine.set_sgprs(32, image.encode(machine.settings.target));
  machine.set_exec(1);
  const size_t offset = name.has("mip") ? 4 : 3;
  machine.set_vgpr(4, name.has("mip") ? 0 : 1);
  machine.set_vgpr(5, name.has("mip") ? 0 : 1);
  machine.set_vgpr(6, 1);
  machine.set_vgpr(24, 0x185);
  poke<int8_t>(machine.buffer, offset, -2);
  machine.run(name.text + " v24, v[4:7], s[32:39] dmask:1 unorm");
  if (name.has("store")) {
    CHECK(peek<uint8_t>(machine.buffer, offset) == (name.has("pck") ? 0x85 : 0x7f));
  } else {
    CHECK(machine.v(24, 0) == (name.has("pck$") ? 0xfe : 0xffff'fffe));
  }
}

/// Between the four texels at (1, 0) to (2, 1) of an image where texel (x, y) holds 10 y + x.
void check_sample(Trial& trial) {
  const Mnemonic& name = trial.name;
  Machine& machine = trial.machine;
  const ImageDescriptor image{.base = machine.buffer_address,
                              .format = {DataFormat::bits_32, NumberFormat::floating},
                              .width = 4,
                              .height = 2,
                              .pitch = 4};
  poke(machine.buffer, 0, std::array<float, 8>{0, 1, 2, 3, 10, 11, 12, 13});
  machine.set_sgprs(32, image.encode(machine.settings.target));
  machine.set_sgprs(
      40, SamplerDescriptor{.mag_filter = TexelFilter::linear, .compare = DepthCompare::less}.encode());
  const bool compares = name.has("_c_") || name.has("_c$");
  unsigned next = 4;
  if (name.has("_o$")) machine.set_vgpr(next++, 0x3f);
  if (compares) machine.set_vgpr(next++, std::bit_cast<uint32_t>(11.5F));
  for (const float value : {name.has("_o$") ? 0.75F : 0.5F, 0.5F, 0.0F})
    machine.set_vgpr(next++, std::bit_cast<uint32_t>(value));
  const bool has_level = name.has("_l_") || name.has("_l$") || name.has("_cl");
  const bool gathers = name.has("gather");
  machine.run(fmt::format("{} {}, v[4:{}], s[32:39], s[40:43] dmask:1", name.text,
                          gathers ? "v[24:27]" : "v24", next - (has_level ? 1 : 2)));
  std::vector<float> expected{compares ? 0.25F : 6.5F};
  if (gathers) expected = compares ? std::vector<float>{0, 1, 0, 0} : std::vector<float>{11, 12, 2, 1};
  for (unsigned i = 0; i < expected.size(); ++i)
    CHECK(std::bit_cast<float>(machine.v(24 + i, 0)) == expected[i]);
}

void check_no_effect(Trial& trial) {
  const Mnemonic& name = trial.name;
  const std::vector<std::byte> before = trial.machine.buffer;
  std::string operands;
  if (name.has("discard")) operands = " s[4:5], 0";
  if (name.has("probe")) operands = name.has("buffer") ? " 7, s[8:11], 0" : " 7, s[4:5], 0";
  trial.machine.run(name.text + operands);
  CHECK(trial.machine.records.empty());
  CHECK(trial.machine.wave.status == WaveStatus::running);
  CHECK((trial.machine.buffer == before));
}

void check_clock(Trial& trial) {
  trial.machine.wave.executed = 0x1'0000'0007;
  trial.machine.run(trial.name.text + " s[32:33]");
  CHECK(trial.machine.wave.sgpr_pair(32) == 0x1'0000'0007);
}

bool needs_graphics(const Mnemonic& name) {
  const bool samples = name.is("image_sample") || name.is("image_gather4");
  return name.has("get_lod") || name.has("gather4h") ||
         (samples && (name.has("_b") || name.has("_d") || name.has("_cd")));
}

/// Each of these has a test case of its own, in the files beside this one.
const std::set<std::string> kTestedApart{
    "buffer_store_lds_dword",  "ds_append",        "ds_bpermute_b32",  "ds_consume",
    "ds_gws_barrier",          "ds_gws_init",      "ds_gws_sema_br",   "ds_gws_sema_p",
    "ds_gws_sema_release_all", "ds_gws_sema_v",    "ds_ordered_count", "ds_permute_b32",
    "ds_swizzle_b32",          "image_get_resinfo"};

bool is_in_cdna_test(const Mnemonic& name) {
  return name.has("_tr_") || name.has("load_lds") || name.has("pk_add");
}

void check_operation(Trial& trial) {
  const Mnemonic& name = trial.name;
  if (name.has("cache") || name.has("wbinv") || name.has("_inv") || name.has("wbl2") || name.has("probe") ||
      name.has("nop"))
    return check_no_effect(trial);
  if (name.has("time")) return check_clock(trial);
  if (name.has("format")) return check_format(trial);
  if (name.has("sample") || name.has("gather")) return check_sample(trial);
  if (name.is("image_load") || name.is("image_store")) return check_texel_access(trial);
  if (name.has("read2") || name.has("write2") || name.has("wrxchg2")) return check_two_addresses(trial);
  if (name.has("load") || name.has("read")) return check_load(trial);
  if (name.has("store") || (name.has("write") && !name.has("src2"))) return check_store(trial);
  check_atomic(trial);
}

}  // namespace

TEST_CASE("Every memory operation gives the value that its mnemonic promises") {
  const char* const target_name =
      GENERATE("gfx600", "gfx701", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950");
  const isa::Target& target = *isa::find_target(target_name);
  for (const isa::Operation& operation : isa::all_operations()) {
    const bool reaches_memory = operation.unit == isa::Unit::lds ||
                                operation.unit == isa::Unit::scalar_memory ||
                                operation.unit == isa::Unit::vector_memory;
    if (!reaches_memory || !operation.exists_on(target)) continue;
    Trial trial(target_name, {std::string(operation.form(target).mnemonic)});
    CAPTURE(target_name, trial.name.text);
    const std::unique_ptr<Step> step = prepare_memory({.op = operation.op}, trial.machine.settings);
    REQUIRE(step != nullptr);
    if (needs_graphics(trial.name)) {
      step->run(trial.machine.wave, trial.machine.surroundings);
      CHECK(trial.machine.surroundings.fault.value().message.ends_with("needs a graphics pipeline"));
    } else if (!kTestedApart.contains(trial.name.text) && !is_in_cdna_test(trial.name)) {
      check_operation(trial);
    }
  }
}

}  // namespace gcn::emu::test
