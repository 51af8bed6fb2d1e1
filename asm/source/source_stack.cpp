#include "asm/source/source_stack.hpp"

#include <algorithm>

#include "asm/source/limits.hpp"
#include "asm/source/line_marker.hpp"
#include "asm/source/source_error.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

constexpr size_t kQuotedLineBytes = 2000;
constexpr size_t kLinesPerOpenedFile = 200;  // Opening one takes about as long as reading these.
constexpr size_t kInnerCallsShown = 8;

}  // namespace

void SourceStack::push_text(std::string_view name, std::string_view text) {
  push_lines(std::string(name), text, std::make_unique<FileLines>(text));
}

void SourceStack::push_preprocessed(std::string_view name, std::string_view source, std::string_view text) {
  push_lines(std::string(name), source, std::make_unique<FileLines>(text));
  levels_.back().has_line_markers = true;
}

uint32_t SourceStack::file_number(std::string name, std::optional<std::string_view> text) {
  const auto [number, is_new] = file_numbers_.emplace(name, files_.size());
  if (is_new) files_.push_back({std::move(name), text});
  return number->second;
}

void SourceStack::follow_line_marker(Level& level) {
  std::optional<LineMarker> marker = LineMarker::parse(level.text);
  if (!marker) return;
  level.position = {file_number(std::move(marker->file), std::nullopt), marker->line - 1};
  level.context.reset();
}

void SourceStack::push_file(const std::filesystem::path& path) {
  if (open_files_ > kMaxIncludeDepth) {
    give_up("includes are nested more than {} deep; does a file include itself?", kMaxIncludeDepth);
  }
  charge_for_file(0);
  push_lines(path.string(), std::nullopt, std::make_unique<FileLines>(path));
}

void SourceStack::push_lines(std::string name, std::optional<std::string_view> text,
                             std::unique_ptr<FileLines> lines) {
  const uint32_t number = file_number(std::move(name), text);
  const std::optional<SourceLine> call = levels_.empty() ? std::nullopt : levels_.back().call;
  levels_.push_back({.file = std::move(lines), .position = {number, 0}, .call = call});
  ++open_files_;
}

void SourceStack::push(Expansion expansion) {
  if (levels_.size() - open_files_ >= kMaxExpansionDepth) {
    give_up("macros and repetitions are nested more than {} deep; does '{}' never stop calling itself?",
            kMaxExpansionDepth, expansion.name);
  }
  const std::optional<SourceLine> call =
      expansion.kind == Expansion::Kind::macro ? user_position() : levels_.back().call;
  const SourceLine origin = expansion.origin;
  levels_.push_back({.expansion = std::move(expansion), .position = origin, .call = call});
}

void SourceStack::pop() {
  if (levels_.back().file) --open_files_;
  levels_.pop_back();
}

std::optional<size_t> SourceStack::leave_expansion() {
  if (levels_.back().file) return std::nullopt;
  Level& level = levels_.back();
  level.round_offset = level.round.size();
  level.expansion.next_round = [](std::string&) { return false; };
  return level.expansion.condition_depth;
}

void SourceStack::charge(size_t lines, size_t bytes) {
  expanded_lines_ += lines;
  expanded_bytes_ += bytes;
  if (expanded_lines_ > kMaxExpandedLines || expanded_bytes_ > kMaxExpandedBytes) {
    give_up("macros, repetitions and includes produce more than the limit of {} lines or {} MiB",
            kMaxExpandedLines, kMaxExpandedBytes / kMiB);
  }
}

void SourceStack::charge_for_file(size_t bytes) { charge(kLinesPerOpenedFile, bytes); }

bool SourceStack::next_expanded_line(Level& level) {
  while (level.round_offset == level.round.size()) {
    level.text = {};
    if (!level.expansion.next_round(level.round)) return false;
    charge(level.round.empty() ? 1 : 0, level.round.size());
    level.round_offset = 0;
    level.position.line = level.expansion.origin.line - 1;
  }
  const size_t end = level.round.find('\n', level.round_offset);
  level.text = {&level.round[level.round_offset], end - level.round_offset};
  level.round_offset = end + 1;
  return true;
}

bool SourceStack::next_line_here() {
  Level& level = levels_.back();
  level.text = {};
  level.saved_text = 0;
  if (!(level.file ? level.file->next(level.text) : next_expanded_line(level))) return false;
  ++level.position.line;
  if (level.has_line_markers) follow_line_marker(level);
  if (is_expanding()) charge(1, level.file ? level.text.size() : 0);
  return true;
}

bool SourceStack::next_line() {
  while (!stopped_ && !next_line_here()) {
    if (!is_expanding()) return false;
    pop();
  }
  return !stopped_;
}

uint32_t SourceStack::context_of(size_t depth) {
  Level& level = levels_[depth];
  if (level.context) return *level.context;
  Context context{level.position.file};
  if (depth > 0) {
    context.caller = locate_in(depth - 1, level.expansion.name, !levels_[depth - 1].file);
    if (level.file) {
      context.note = "in the file included here";
    } else if (level.expansion.kind == Expansion::Kind::macro) {
      context.note = fmt::format("in the macro '{}', called here", level.expansion.name);
    } else {
      context = {level.position.file, contexts_[context.caller.context].caller,
                 contexts_[context.caller.context].note};
    }
  }
  contexts_.push_back(std::move(context));
  return *(level.context = contexts_.size() - 1);
}

Location SourceStack::locate_in(size_t depth, std::string_view where, bool save_text) {
  Level& level = levels_[depth];
  const std::string_view text = level.text;
  if (save_text && level.saved_text == 0 && !text.empty()) {
    level.saved_text = saved_texts_.size();
    saved_texts_.append(text.substr(0, kQuotedLineBytes)).push_back('\n');
  }
  if (where.data() < text.data() || where.data() > text.data() + text.size()) where = trim(text).substr(0, 1);
  const auto narrow = [](size_t count) { return static_cast<uint16_t>(count > UINT16_MAX ? 0 : count); };
  return {context_of(depth), level.position.line, level.saved_text, narrow(where.data() - text.data() + 1),
          narrow(where.size())};
}

// A file's lines can be read again if a message needs them, which saves keeping them all.
Location SourceStack::locate(std::string_view where, bool will_be_shown) {
  return locate_in(levels_.size() - 1, where, will_be_shown || !levels_.back().file);
}

Location SourceStack::locate(SourceLine line, unsigned column) {
  contexts_.push_back({line.file});
  return {static_cast<uint32_t>(contexts_.size() - 1), line.line, 0, static_cast<uint16_t>(column), 1};
}

std::string_view SourceStack::text_of(const Location& location) {
  if (location.saved_text != 0) {
    const std::string_view rest = std::string_view(saved_texts_).substr(location.saved_text);
    return rest.substr(0, rest.find('\n'));
  }
  File& file = files_[contexts_[location.context].file];
  std::error_code gone;
  if (!file.text && std::filesystem::is_regular_file(file.name, gone)) {
    file.text = file.storage = read_text(file.name);
  }
  if (file.lines.empty()) file.lines = split(file.text.value_or(""), '\n');
  return location.line <= file.lines.size() ? file.lines[location.line - 1].substr(0, kQuotedLineBytes) : "";
}

Diagnostic SourceStack::describe_one(const Location& location, Severity severity, std::string text) {
  if (location.line == 0) return {severity, file_name(0), 0, 0, std::move(text)};
  const std::string_view line = location.column <= kQuotedLineBytes ? text_of(location) : "";
  return {severity,        file_name(contexts_[location.context].file),
          location.line,   location.column,
          std::move(text), std::string(line),
          location.length};
}

Diagnostic SourceStack::describe(const Location& location, Severity severity, std::string text) {
  Diagnostic diagnostic = describe_one(location, severity, std::move(text));
  if (location.line == 0) return diagnostic;
  size_t calls = 0;
  for (const Context* context = &contexts_[location.context]; !context->note.empty(); ++calls) {
    const Context* outer = &contexts_[context->caller.context];
    if (outer->note.empty() && calls > kInnerCallsShown) {
      diagnostic.notes.push_back(
          {.severity = Severity::note, .text = fmt::format("{} more levels", calls - kInnerCallsShown)});
    }
    if (calls < kInnerCallsShown || outer->note.empty()) {
      diagnostic.notes.push_back(describe_one(context->caller, Severity::note, context->note));
    }
    context = outer;
  }
  return diagnostic;
}

}  // namespace gcn::as
