// The files in cases/ hold faulty kernels and their correct twins, written like a diff:
//
//   === A title | local=128 lds=512 | lds-race | text that a message holds
//     a line of both kernels
//   - a line of the faulty one alone  <<
//   + a line of the twin alone
//
// The settings are those of a launch file. `on=gfx803,gfx900` names the targets, in place of one of each
// generation, and `fine-on=` some on which even the faulty kernel is correct. A kind may end in `:note`.
// The findings must have exactly the lines marked `<<` as their places. A case with no kind must draw
// nothing.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "emu/launchfile/launch_file.hpp"

namespace gcn::test {

struct CheckCase {
  std::string title;
  std::vector<std::string> targets{"gfx600", "gfx701", "gfx803", "gfx900"};
  std::vector<std::string> fine_targets;
  emu::LaunchSpec launch;
  std::string kind;
  std::string message;
  /// They have the same number of lines.
  std::string faulty;
  std::string twin;
  unsigned line_count = 0;
  std::set<unsigned> marked_lines;
};

struct CaseFile {
  /// The text before the first case, which goes before each.
  std::string prelude;
  std::vector<CheckCase> cases;
};

CaseFile read_case_file(const std::string& name);

}  // namespace gcn::test
