#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "asm/emit/fixups.hpp"
#include "asm/syntax/statement.hpp"

namespace gcn::as {

// For which instructions each name of `.reg` held, for the tools that show code.
class NameScopes {
 public:
  // Ends an earlier meaning of the name.
  void declare(const std::string& name, Register registers);
  void forget(const std::string& name);
  void add_instruction(Position start, uint32_t size) {
    if (!in_force_.empty()) cover(start, size);
  }

  // Writes isa::kRegisterNamesSection, if any name held for an instruction.
  void write(Sections& sections, Fixups& fixups);

 private:
  struct Scope {
    std::string name;
    Register registers;
    size_t declaration;
    std::optional<Position> start;
    uint32_t size = 0;
  };

  void cover(Position start, uint32_t size);
  void close(Scope& scope);

  std::map<std::string, Scope> in_force_;
  std::vector<Scope> closed_;
  Position end_{};  // Of the last instruction under any name.
  size_t declarations_ = 0;
  bool all_have_started_ = true;
};

}  // namespace gcn::as
