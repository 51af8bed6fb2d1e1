#include "isa/gen/spec.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "isa/support/error.hpp"

namespace gcn::isa::gen {
namespace {

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::vector<std::vector<std::string>> columns_of(const std::string& line) {
  std::istringstream stream(line);
  std::vector<std::vector<std::string>> columns;
  for (std::string column; std::getline(stream, column, '|');) columns.push_back(words_of(column));
  return columns;
}

Opcode parse_opcode(const std::string& word) {
  const size_t colon = word.find(':');
  if (colon == std::string::npos) return {"", static_cast<unsigned>(std::stoul(word, nullptr, 16))};
  return {word.substr(0, colon), parse_opcode(word.substr(colon + 1)).number};
}

// Four for GCN, a semicolon, and four for CDNA. Without the first GCN lacks it; without the rest CDNA is as
// gfx9.
auto parse_opcodes(std::vector<std::string> words) {
  constexpr size_t kPerFamily = 4;
  decltype(Row::opcodes) opcodes;
  if (!words.empty() && words[0] == ";") words.insert(words.begin(), kPerFamily, "-");
  if (std::erase(words, ";") == 0) words.insert(words.end(), kPerFamily, "=");
  if (words.size() != opcodes.size()) throw std::invalid_argument("expected an opcode per generation");
  for (size_t i = 0; i < opcodes.size(); ++i) {
    if (words[i] == "-") continue;
    opcodes[i] = words[i] == "=" ? opcodes.at(i - 1) : parse_opcode(words[i]);
  }
  return opcodes;
}

// `row` with the placeholder at [start, start + length) of its name filled by a group's member.
Row combine(Row row, size_t start, size_t length, const Row& member) {
  row.name.replace(start, length, member.name == "." ? "" : member.name);
  row.properties.insert(row.properties.end(), member.properties.begin(), member.properties.end());
  for (size_t i = 0; i < row.opcodes.size(); ++i) {
    if (!member.opcodes[i]) row.opcodes[i].reset();
    if (row.opcodes[i]) row.opcodes[i]->number += member.opcodes[i]->number;
  }
  return row;
}

}  // namespace

void SpecReader::read(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw InputError("cannot read " + path);
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    const std::string place = path + ":" + std::to_string(++number);
    try {
      if (line.starts_with('[')) {
        read_heading(line);
      } else if (!line.starts_with('#') && !words_of(line).empty()) {
        read_row(line, place);
      }
    } catch (const std::logic_error& error) {
      throw InputError(place + ": " + error.what());
    }
  }
}

void SpecReader::read_heading(const std::string& line) {
  const size_t close = line.find(']');
  const std::vector<std::string> title = words_of(line.substr(1, close - 1));
  open_group_ = title.at(0) == "group" ? &groups_[title.at(1)] : nullptr;
  section_ = open_group_ ? Row{} : Row{.family = title[0], .properties = words_of(line.substr(close + 1))};
}

void SpecReader::read_row(const std::string& line, const std::string& place) {
  auto columns = columns_of(line);
  if (open_group_) columns.emplace(columns.begin() + 1);  // Members have no signature.
  columns.resize(4);
  Row row = section_;
  row.place = place;
  row.name = columns[0].at(0);
  row.signature = columns[1];
  row.opcodes = parse_opcodes(columns[2]);
  row.properties.insert(row.properties.end(), columns[3].begin(), columns[3].end());
  if (open_group_) {
    open_group_->push_back(row);
  } else {
    expand(row);
  }
}

void SpecReader::expand(const Row& row) {
  if (std::none_of(row.opcodes.begin(), row.opcodes.end(), [](const auto& o) { return o.has_value(); }))
    return;
  const size_t open = row.name.find('{');
  if (open == std::string::npos) return rows_.push_back(row);
  const size_t length = row.name.find('}') + 1 - open;
  const auto group = groups_.find(row.name.substr(open + 1, length - 2));
  if (group == groups_.end()) throw std::invalid_argument("unknown group in " + row.name);
  for (const Row& member : group->second) expand(combine(row, open, length, member));
}

}  // namespace gcn::isa::gen
