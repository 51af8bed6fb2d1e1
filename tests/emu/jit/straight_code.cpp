#include "tests/emu/jit/straight_code.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "emu/exec/predecoder.hpp"
#include "isa/codec/codec.hpp"
#include "isa/codec/variant.hpp"
#include "tests/support/raw_code.hpp"

namespace gcn::test {
namespace {

/// Edges of integers, of f16, of f32, and of the high half of f64.
constexpr std::array<uint32_t, 40> kEdges = {
    0,          1,          2,          31,         32,         63,         64,         0xff,
    0x3ff,      0x400,      0x3c00,     0x7bff,     0x7c00,     0x7d00,     0x7e00,     0x8000,
    0xffff,     0x000fffff, 0x00100000, 0x007fffff, 0x00800000, 0x00800001, 0x00ffffff, 0x1f800000,
    0x3f000000, 0x3f7fffff, 0x3f800000, 0x3fe00000, 0x3ff00000, 0x41e00000, 0x4f000000, 0x4f800000,
    0x7f7fffff, 0x7f800000, 0x7fa00000, 0x7fc00001, 0x7ff00000, 0x7ff40000, 0x7ff80000, 0x7fffffff};

/// Each bit is set once in eight times.
uint64_t few_bits(Random& random) {
  uint64_t bits = random();
  for (int round = 0; round < 2; ++round) bits &= random();
  return bits;
}

uint32_t draw_dword(Random& random) {
  const uint64_t bits = random();
  const uint32_t sign = static_cast<uint32_t>(bits >> 8) & 0x80000000;
  switch (bits % 8) {
    case 0:
    case 1: return static_cast<uint32_t>(bits >> 32);
    case 2: return std::bit_cast<uint32_t>(static_cast<float>(static_cast<int16_t>(bits >> 32)) / 64);
    case 3: return static_cast<uint32_t>(static_cast<int16_t>(bits >> 32) >> (bits >> 8) % 12);
    default: return kEdges[(bits >> 40) % kEdges.size()] ^ sign;
  }
}

std::vector<std::string> read_interpreted_patterns() {
  std::ifstream file(GCN_SOURCE_DIR "/tests/emu/jit/interpreted.txt");
  std::vector<std::string> patterns;
  for (std::string word; file >> word;) {
    if (word.starts_with('#')) {
      std::getline(file, word);
    } else {
      patterns.push_back(word);
    }
  }
  return patterns;
}

}  // namespace

emu::StepSettings settings_for(std::string_view target) {
  emu::StepSettings settings{*isa::find_target(target), kTestVgprs, kTestSgprs, false,
                             emu::chosen_host_simd()};
  if (settings.target.agprs != isa::AgprFile::none) settings.agprs = kTestVgprs;
  return settings;
}

int scaled(int rounds) {
  const char* percent = std::getenv("GCN_TEST_PERCENT");
  return percent != nullptr ? std::max(rounds * std::stoi(percent) / 100, 1) : rounds;
}

bool is_named_as_interpreted(isa::Op op) {
  static const std::vector<std::string> kPatterns = read_interpreted_patterns();
  const std::string name(isa::operation(op).name);
  return std::ranges::any_of(
      kPatterns, [&](const std::string& pattern) { return fnmatch(pattern.c_str(), name.c_str(), 0) == 0; });
}

void check_interpreted(const std::map<isa::Op, bool>& has_run_compiled) {
  std::string dropped_out;
  std::string named_but_compiled;
  for (const auto& [op, is_compiled] : has_run_compiled) {
    if (is_compiled != is_named_as_interpreted(op)) continue;
    (is_compiled ? named_but_compiled : dropped_out) += fmt::format("{} ", isa::operation(op).name);
  }
  CHECK_THAT(dropped_out, Catch::Equals(""));
  CHECK_THAT(named_but_compiled, Catch::Equals(""));
}

std::map<isa::Op, std::vector<isa::Instruction>> draw_instructions(const isa::Target& target, Random& random,
                                                                   bool (*wanted)(const isa::Operation&)) {
  std::map<isa::Op, std::vector<isa::Instruction>> found;
  for (const isa::Operation& operation : isa::all_operations()) {
    if (!operation.exists_on(target) || !wanted(operation)) continue;
    for (const isa::Encoding encoding :
         {operation.form(target).encoding, isa::Encoding::vop3, isa::Encoding::sdwa, isa::Encoding::dpp}) {
      if (!isa::has_encoding(target, operation, encoding)) continue;
      const isa::MachineCode blank = isa::encode(target, {.op = operation.op, .encoding = encoding});
      for (int tries = 0, kept = 0; tries < 400 && kept < 8; ++tries) {
        // Few set bits leave the opcode alone, and most modifiers off.
        const uint64_t noise = few_bits(random);
        const std::array<uint32_t, 2> words = {blank.storage[0] | (static_cast<uint32_t>(noise) & 0xffffff),
                                               blank.storage[1] ^ static_cast<uint32_t>(noise >> 32)};
        const std::optional<isa::Instruction> instruction = isa::decode(target, words);
        if (!instruction || instruction->op != operation.op) continue;
        found[operation.op].push_back(*instruction);
        ++kept;
      }
    }
  }
  return found;
}

void crowd_registers(isa::Instruction& instruction, Random& random) {
  const bool is_vector = isa::operation(instruction.op).unit == isa::Unit::vector_alu;
  for (isa::Operand& source : instruction.src) {
    if (source.is_scalar() && is_vector && source.type != isa::Type::mask && random() % 4 != 0) {
      source.kind = isa::OperandKind::vgpr;
    } else if (source.is_scalar() && source.type != isa::Type::mask && random() % 3 == 0) {
      source.kind = isa::OperandKind::literal;
      source.literal = draw_dword(random);
    }
  }
  for (size_t slot = 0; slot < isa::kSlotCount; ++slot) {
    isa::Operand& operand = instruction[static_cast<isa::Slot>(slot)];
    if (operand.is_vgpr()) operand.index = (operand.is_agpr() ? isa::kFirstAgpr : 0) + random() % 6;
    if (!operand.is_scalar() || operand.index == isa::kVcc) continue;
    operand.index = random() % 8 / std::bit_ceil(operand.dwords) * std::bit_ceil(operand.dwords);
    if (operand.dwords <= 2 && random() % 12 == 0) operand.index = random() % 2 == 0 ? isa::kExec : isa::kVcc;
  }
}

emu::LaneMask draw_exec(Random& random) {
  switch (random() % 12) {
    case 0: return 0;
    case 1: return random();
    case 2: return few_bits(random);
    case 3: return emu::first_lanes(random() % 64);
    case 4: return emu::kAllLanes << random() % 64;
    default: return emu::kAllLanes;
  }
}

emu::Wave draw_wave(Random& random, const emu::StepSettings& settings) {
  emu::Wave wave;
  for (uint32_t& value : wave.sgpr) value = draw_dword(random);
  wave.set_sgpr_pair(isa::kExec, draw_exec(random));
  wave.set_sgpr_pair(isa::kVcc, random());
  wave.scc = random() % 2 == 0;
  wave.vgpr.resize(settings.vector_file_size());
  for (size_t index = 0; index < kTestVgprs / 2; ++index) {
    for (uint32_t& value : wave.vgpr[index]) value = draw_dword(random);
  }
  std::copy_n(wave.vgpr.begin() + 1, settings.agprs, wave.vgpr.end() - settings.agprs);
  return wave;
}

std::string first_difference(const emu::Wave& interpreted, const emu::Wave& compiled) {
  for (size_t index = 0; index < interpreted.vgpr.size(); ++index) {
    if (interpreted.vgpr[index] == compiled.vgpr[index]) continue;
    unsigned lane = 0;
    while (interpreted.vgpr[index][lane] == compiled.vgpr[index][lane]) ++lane;
    return fmt::format("v{} lane {}: {:#x}, but compiled {:#x}", index, lane, interpreted.vgpr[index][lane],
                       compiled.vgpr[index][lane]);
  }
  for (size_t index = 0; index < interpreted.sgpr.size(); ++index) {
    if (interpreted.sgpr[index] == compiled.sgpr[index]) continue;
    return fmt::format("scalar register {}: {:#x}, but compiled {:#x}", index, interpreted.sgpr[index],
                       compiled.sgpr[index]);
  }
  if (interpreted.scc != compiled.scc) return "SCC";
  if (interpreted.mode != compiled.mode) return "MODE";
  if (interpreted.status != compiled.status) return "status";
  return interpreted.executed == compiled.executed && interpreted.turn_left == compiled.turn_left ? ""
                                                                                                  : "counts";
}

StraightCode::StraightCode(const emu::StepSettings& settings,
                           const std::vector<isa::Instruction>& instructions)
    : settings_(settings) {
  uint64_t pc = 0;
  for (const isa::Instruction& instruction : instructions) {
    instructions_[pc] = instruction;
    pc += instruction.size;
  }
}

const isa::Instruction* StraightCode::instruction_at(uint64_t pc) {
  const auto found = instructions_.find(pc);
  return found != instructions_.end() ? &found->second : nullptr;
}

emu::jit::EntryPoint& StraightCode::entry_point(uint64_t pc) {
  points_[pc].pc = pc;
  return points_[pc];
}

void StraightCode::step(emu::Wave& wave, emu::Surroundings& surroundings) {
  const isa::Instruction& instruction = *instruction_at(wave.pc);
  const uint64_t pc = std::exchange(wave.pc, wave.pc + instruction.size);
  emu::prepare_step(instruction, settings_)->run(wave, surroundings);
  if (wave.status == emu::WaveStatus::faulted) wave.pc = pc;
  if (wave.status != emu::WaveStatus::faulted) wave.finish_instruction(pc);
}

void StraightCode::interpret(emu::Wave& wave, emu::Surroundings& surroundings) {
  while (instruction_at(wave.pc) != nullptr && wave.status == emu::WaveStatus::running)
    step(wave, surroundings);
}

uint64_t StraightCode::run_compiled(emu::Wave& wave, emu::Surroundings& surroundings) {
  if (!jit_) jit_ = emu::jit::make_jit(settings_, *this, surroundings, compile_after);
  if (!jit_) throw std::runtime_error("this host has no compiler: it needs AVX2 and executable memory");
  const auto goes_on = [&] {
    return instruction_at(wave.pc) != nullptr && wave.status == emu::WaveStatus::running;
  };
  uint64_t interpreted = 0 - jit_->steps_called();
  while (goes_on()) {
    emu::jit::EntryPoint& point = entry_point(wave.pc);
    jit_->compile(point, wave);
    if (point.code != nullptr) jit_->run(point, wave);
    jit_->restore_float_mode();
    if (!goes_on()) break;
    step(wave, surroundings);
    if (wave.status != emu::WaveStatus::faulted) ++interpreted;
  }
  return wave.executed - std::min(wave.executed, interpreted + jit_->steps_called());
}

StraightCode assembled(const emu::StepSettings& settings, const std::string& text) {
  const RawCode code(settings.target, text);
  std::vector<uint32_t> words(code.bytes().size() / sizeof(uint32_t));
  std::memcpy(words.data(), code.bytes().data(), code.bytes().size());
  std::vector<isa::Instruction> instructions;
  for (size_t at = 0; at < words.size(); at += instructions.back().size / sizeof(uint32_t))
    instructions.push_back(isa::decode(settings.target, std::span(words).subspan(at)).value());
  return {settings, instructions};
}

std::string StraightCode::listing() const {
  std::string text;
  for (const auto& [pc, instruction] : instructions_)
    text += isa::to_string(settings_.target, instruction) + "\n";
  return text;
}

}  // namespace gcn::test
