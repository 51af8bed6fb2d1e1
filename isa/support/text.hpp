#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gcn {

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
std::string to_lower(std::string_view text);

constexpr bool equals_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (to_lower(a[i]) != to_lower(b[i])) return false;
  }
  return true;
}

// Without white space at either end.
std::string_view trim(std::string_view text);

// "a,,b" has three parts, and "" has one.
std::vector<std::string_view> split(std::string_view text, char separator);

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
size_t edit_distance(std::string_view a, std::string_view b);

// The candidate that `word` is most likely a typo of, if any is close.
template <typename Strings>
std::optional<std::string> nearest_spelling(std::string_view word, const Strings& candidates) {
  constexpr size_t kMostEdits = 4;
  std::optional<std::string> nearest;
  size_t bound = (word.size() / 3 < kMostEdits ? word.size() / 3 : kMostEdits - 1) + 2;
  for (const auto& entry : candidates) {
    const std::string_view candidate = entry;
    if (candidate.size() >= word.size() + bound || word.size() >= candidate.size() + bound) continue;
    const size_t distance = edit_distance(word, candidate);
    if (distance >= bound || distance >= word.size()) continue;
    bound = distance;
    nearest = candidate;
  }
  return nearest;
}

// "; did you mean 'x'?" or nothing, to end a message with.
template <typename Strings>
std::string did_you_mean(std::string_view word, const Strings& candidates) {
  const std::optional<std::string> nearest = nearest_spelling(word, candidates);
  return nearest ? "; did you mean '" + *nearest + "'?" : "";
}

}  // namespace gcn
