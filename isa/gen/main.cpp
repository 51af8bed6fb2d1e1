// The table compiler: gcn_isa_gen OUTPUT_FOLDER SPEC... writes op.hpp and operations.inc.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "isa/gen/spec.hpp"
#include "isa/support/error.hpp"

namespace gcn::isa::gen {
namespace {

// The C++ that each property stands for; {0} is its value. Any other word is a member of Traits.
const std::map<std::string, std::string> kMeanings = {
    {"unit", "unit = Unit::{0}"},
    {"needs", "feature = Feature::{0}"},
    {"immediate", "immediate = Immediate::{0}"},

    {"reads", "reads.{0} = true"},
    {"writes", "writes.{0} = true"},
    {"counts", "counters.{0} = true"},
    {"ignores_exec", "reads.exec = false"},
    {"condition", "compare.condition = Condition::{0}"},
    {"signalling", "compare.signalling = true"},
    {"atomic", "memory.action = Action::atomic, row->memory.atomic = Atomic::{0}"},
    {"bytes", "memory.bytes = {0}"},
    {"components", "memory.components = {0}"},
    {"half", "memory.half = Half::{0}"},
    {"transposes", "memory.transposed_bits = {0}"},
    {"depth_compare", "image.compare = true"},

    {"size", "matrix.size = {0}"},
    {"depth", "matrix.depth = {0}"},
    {"blocks", "matrix.blocks = {0}"},
    {"a", "matrix.a = Element::{0}"},
    {"b", "matrix.b = Element::{0}"},
    {"sparse", "matrix.sparse = true"},
};
const std::vector<std::string> kActions = {"load", "store", "sample", "gather", "cache", "special"};
const std::vector<std::string> kMemoryFlags = {"is_signed", "returns", "two_address", "stride64",
                                               "src2",      "addtid",  "descriptor",  "scratch"};
const std::vector<std::string> kImageFlags = {"mip",         "packed", "offset",   "bias",
                                              "derivatives", "lod",    "lod_zero", "lod_clamp"};
const std::vector<std::string> kMemorySlots = {"dst",   "address", "data0",   "data1",  "data2",
                                               "data3", "base",    "soffset", "sampler"};

bool contains(const std::vector<std::string>& words, const std::string& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::pair<std::string, std::string> cut(const std::string& word, char separator) {
  const size_t at = word.find(separator);
  return {word.substr(0, at), at == std::string::npos ? "" : word.substr(at + 1)};
}

std::string flag_meaning(const std::string& word) {
  if (contains(kActions, word)) return "memory.action = Action::" + word;
  if (contains(kMemoryFlags, word)) return "memory." + word + " = true";
  return (contains(kImageFlags, word) ? "image." : "traits.") + word + " = true";
}

size_t generation_index(const std::string& name) {
  const auto* found = std::find(kGenerations.begin(), kGenerations.end(), name);
  if (found == kGenerations.end()) throw InputError("there is no generation gfx" + name);
  return found - kGenerations.begin();
}

// `name@gfx6-7` or `name@gfx8`.
std::string spelling_statements(std::string_view statement, const std::string& value) {
  const auto [mnemonic, generations] = cut(value, '@');
  const auto [first, last] = cut(generations.substr(3), '-');
  std::string out;
  for (size_t i = generation_index(first); i <= generation_index(last.empty() ? first : last); ++i) {
    out += "  row->" + fmt::format(fmt::runtime(statement), i, mnemonic) + ";\n";
  }
  return out;
}

std::string property_statements(const std::string& property) {
  const auto [key, values] = cut(property, '=');
  if (key == "spelt") return spelling_statements("forms[{}].mnemonic = \"{}\"", values);
  if (key == "alias") return spelling_statements("alias_generations |= 1 << {}, row->alias = \"{}\"", values);
  const auto meaning = kMeanings.find(key);
  if (meaning == kMeanings.end()) return "  row->" + flag_meaning(key) + ";\n";
  const auto [value, rest] = cut(values, ',');
  return "  row->" + fmt::format(fmt::runtime(meaning->second), value) + ";\n" +
         (rest.empty() ? "" : property_statements(key + "=" + rest));
}

std::string signature_statements(const Row& row) {
  std::string out;
  int sources = -1;  // Until the arrow.
  for (const std::string& word : row.signature) {
    if (word == "<-") {
      sources = 0;
      continue;
    }
    auto [slot, type] = cut(word, ':');
    if (type.empty() && contains(kMemorySlots, slot)) {
      type = "b32";
    } else if (type.empty()) {
      type = slot;
      slot = sources >= 0 ? fmt::format("src{}", sources++) : type == "mask" ? "sdst" : "dst";
    }
    out += fmt::format("  row->types[size_t(Slot::{})] = Type::{};\n", slot, type);
  }
  return out;
}

std::string row_statements(const Row& row) {
  std::string out = fmt::format("  // {}\n  row = &rows[size_t(Op::{})];\n", row.place, row.name);
  out += fmt::format("  row->name = \"{0}\", row->op = Op::{0}, row->family = Encoding::{1};\n", row.name,
                     row.family);
  for (size_t i = 0; i < row.opcodes.size(); ++i) {
    if (!row.opcodes[i]) continue;
    const Opcode& opcode = *row.opcodes[i];
    out += fmt::format("  row->forms[{}] = {{Encoding::{}, {}, row->name}};\n", i,
                       opcode.encoding.empty() ? row.family : opcode.encoding, opcode.number);
  }
  out += signature_statements(row);
  for (const std::string& property : row.properties) out += property_statements(property);
  return out;
}

std::string op_header(const std::vector<Row>& rows) {
  std::string out = "#pragma once\n#include <cstddef>\n#include <cstdint>\nnamespace gcn::isa {\n";
  out += "enum class Op : uint16_t {\n";
  for (const Row& row : rows) out += "  " + row.name + ",\n";
  return out + fmt::format("}};\ninline constexpr size_t kOpCount = {};\n}}\n", rows.size());
}

// A file that is up to date keeps its time, so that a change of opcodes recompiles little.
void write_generated(const std::string& path, const std::string& body) {
  const std::string text = "// Generated from isa/spec. Do not edit.\n" + body;
  std::string old;
  if (std::ifstream file(path); std::getline(file, old, '\0') && old == text) return;
  if (!(std::ofstream(path) << text << std::flush)) throw InputError("cannot write " + path);
}

void compile_tables(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2) throw InputError("usage: gcn_isa_gen OUTPUT_FOLDER SPEC...");
  SpecReader reader;
  for (size_t i = 1; i < arguments.size(); ++i) reader.read(arguments[i]);
  std::string statements;
  for (const Row& row : reader.rows()) statements += row_statements(row);
  write_generated(arguments[0] + "/op.hpp", op_header(reader.rows()));
  write_generated(arguments[0] + "/operations.inc", statements);
}

}  // namespace
}  // namespace gcn::isa::gen

int main(int argc, char** argv) try {
  gcn::isa::gen::compile_tables({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
