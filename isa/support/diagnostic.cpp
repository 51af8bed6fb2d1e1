#include "isa/support/diagnostic.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace gcn {
namespace {

constexpr size_t kShownSourceWidth = 200;
constexpr size_t kShownTextWidth = 2000;

std::string painted(std::string_view text, std::string_view code, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

std::string severity_label(Severity severity, bool colour) {
  if (severity == Severity::error) return painted("error:", "1;31", colour);
  if (severity == Severity::warning) return painted("warning:", "1;35", colour);
  return painted("note:", "1;36", colour);
}

std::string place_label(const Diagnostic& diagnostic) {
  std::string place = diagnostic.file;
  if (diagnostic.line != 0) place += fmt::format(":{}", diagnostic.line);
  if (diagnostic.line != 0 && diagnostic.column != 0) place += fmt::format(":{}", diagnostic.column);
  return place + ":";
}

// The user's bytes must not steer the terminal.
std::string printable(std::string_view text) {
  std::string shown(text);
  std::replace_if(
      shown.begin(), shown.end(),
      [](unsigned char c) { return (c < ' ' && c != '\t' && c != '\n') || c == 0x7f; }, '?');
  return shown;
}

std::string excerpt(const Diagnostic& diagnostic, bool colour) {
  std::string_view line = diagnostic.source_line;
  line = line.substr(0, line.find_last_not_of("\r\n") + 1);
  size_t caret = std::min<size_t>(std::max(diagnostic.column, 1u) - 1, line.size());
  const size_t hidden = caret >= kShownSourceWidth ? caret - kShownSourceWidth / 2 : 0;
  line = line.substr(hidden, kShownSourceWidth);
  caret -= hidden;

  std::string shown = printable(line) + "\n";
  if (diagnostic.column == 0) return shown;
  for (const char c : line.substr(0, caret)) {
    const bool continues_a_character = (c & 0xc0) == 0x80;
    if (!continues_a_character) shown += c == '\t' ? '\t' : ' ';
  }
  const size_t width = std::max<size_t>(std::min<size_t>(diagnostic.length, line.size() - caret), 1);
  return shown + painted("^" + std::string(width - 1, '~'), "1;32", colour) + "\n";
}

}  // namespace

std::string render(const Diagnostic& diagnostic, bool colour) {
  std::string shown;
  if (!diagnostic.file.empty()) shown = painted(printable(place_label(diagnostic)), "1", colour) + " ";
  std::string text = printable(std::string_view(diagnostic.text).substr(0, kShownTextWidth));
  if (diagnostic.text.size() > kShownTextWidth) text += "...";
  shown += fmt::format("{} {}\n", severity_label(diagnostic.severity, colour), text);
  if (!diagnostic.source_line.empty()) shown += excerpt(diagnostic, colour);
  return shown + render(diagnostic.notes, colour);
}

std::string render(std::span<const Diagnostic> diagnostics, bool colour) {
  std::string shown;
  for (const Diagnostic& diagnostic : diagnostics) shown += render(diagnostic, colour);
  return shown;
}

bool wants_colour(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return (no_colour == nullptr || *no_colour == '\0') && isatty(fileno(stream)) != 0;
}

bool has_errors(std::span<const Diagnostic> diagnostics) {
  return std::any_of(diagnostics.begin(), diagnostics.end(),
                     [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::error; });
}

}  // namespace gcn
