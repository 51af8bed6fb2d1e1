// Lines that other programs wrote, or that are meant for them.
#pragma once

#include <string_view>

namespace gcn::as {

// Of the text that `llvm-objdump -d` prints. Its instructions need no help: their encodings are comments.
struct ObjdumpLine {
  enum class Kind { none, heading, label, gap };

  Kind kind = Kind::none;
  std::string_view name;  // Of a label.
};

// `line` has no blanks at either end.
ObjdumpLine read_objdump_line(std::string_view line);

// Such as `#if` or `#define`, which an assembler takes for a comment. The same holds for `line`.
bool is_preprocessor_line(std::string_view line);

}  // namespace gcn::as
