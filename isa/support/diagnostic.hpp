#pragma once

#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

namespace gcn {

enum class Severity : uint8_t { note, warning, error };

// A message about the user's program. Lines and columns count from 1; 0 means unknown.
struct Diagnostic {
  Severity severity = Severity::error;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string text;
  std::string source_line;
  unsigned length = 0;  // Bytes to underline, the caret included.
  std::vector<Diagnostic> notes;
};

// `file:line:column: error: text`, the source line, a caret, then the notes. Ends in a newline.
std::string render(const Diagnostic& diagnostic, bool colour = false);
std::string render(std::span<const Diagnostic> diagnostics, bool colour = false);

// True on a terminal, unless NO_COLOR is set.
bool wants_colour(std::FILE* stream);

bool has_errors(std::span<const Diagnostic> diagnostics);

}  // namespace gcn
