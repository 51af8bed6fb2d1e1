#pragma once

#include <span>
#include <string>
#include <vector>

namespace gcn::as {

// The body of a macro or a repetition, split once into text and the slots between.
class MacroBody {
 public:
  // `text` is whole lines.
  MacroBody(const std::string& text, std::span<const std::string> parameters);

  // `\@` becomes `total_calls`, and `\+` becomes `round`. In `.altmacro` mode, a parameter needs no
  // backslash, and '&' may end it.
  void expand(std::span<const std::string> arguments, size_t total_calls, size_t round, bool alternate,
              std::string& out) const;

 private:
  static constexpr int kNoSlot = -1;
  static constexpr int kTotalCalls = -2;
  static constexpr int kRound = -3;

  struct Piece {
    std::string text;
    int slot = kNoSlot;     // What follows the text: the index of a parameter, or one of the above.
    std::string bare_name;  // If the parameter has no backslash.
    bool has_ampersand = false;
  };

  std::vector<Piece> pieces_{1};
};

}  // namespace gcn::as
