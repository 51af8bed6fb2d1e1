// Reads the instruction tables (see isa/spec/README.md) and multiplies out their groups.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::isa::gen {

// As the tables spell them, in the order of isa::Generation.
inline constexpr std::array<std::string_view, 8> kGenerations = {"6",   "7",   "8",   "9",
                                                                 "908", "90a", "942", "950"};

struct Opcode {
  std::string encoding;  // Empty for that of the section.
  unsigned number = 0;
};

struct Row {
  std::string place;  // file:line
  std::string family;
  std::string name;
  std::vector<std::string> signature;
  std::array<std::optional<Opcode>, kGenerations.size()> opcodes;  // By generation.
  std::vector<std::string> properties;
};

class SpecReader {
 public:
  // Throws InputError at the first bad line.
  void read(const std::string& path);
  const std::vector<Row>& rows() const { return rows_; }

 private:
  void read_heading(const std::string& line);
  void read_row(const std::string& line, const std::string& place);
  void expand(const Row& row);

  std::map<std::string, std::vector<Row>> groups_;
  std::vector<Row>* open_group_ = nullptr;
  Row section_;
  std::vector<Row> rows_;
};

}  // namespace gcn::isa::gen
