#include "asm/macro/body.hpp"

#include <algorithm>

#include "asm/source/limits.hpp"
#include "asm/source/source_error.hpp"

/*!include:re2c "asm/source/common.re" */

namespace gcn::as {
namespace {

// As in `vmcnt(\vmcnt)`, `offset:\offset`, `v[\v]` or `count=\count`. Older releases of LLVM never replaced a
// bare name, and a body that also writes it with a backslash counts on that.
bool is_keyword(const std::string& body, const std::string& name, const char* after) {
  const bool takes_value = *after == '(' || *after == '[' || ((*after == ':' || *after == '=') && after[1] > ' ' && after[1] != '=');
  return takes_value && body.find('\\' + name) != std::string::npos;
}

}  // namespace

MacroBody::MacroBody(const std::string& text, std::span<const std::string> parameters) {
  for (const char *cursor = text.data(), *marker = cursor; cursor < text.data() + text.size();) {
    const char* start = cursor;
    const auto keep = [&] { pieces_.back().text.append(start, cursor); };
    const auto add_slot = [&](int slot) {
      pieces_.back().slot = slot;
      pieces_.emplace_back();
    };
    const auto substitute = [&](const char* name) {
      const auto found = std::find(parameters.begin(), parameters.end(), std::string_view(name, cursor - name));
      if (found == parameters.end() || (name == start && is_keyword(text, *found, cursor))) return keep();
      if (name == start) pieces_.back().bare_name = *found;
      pieces_.back().has_ampersand = *cursor == '&';
      if (*cursor == '&') ++cursor;
      add_slot(static_cast<int>(found - parameters.begin()));
    };
    /*!re2c
      "\\()"           { continue; }
      "\\@"            { add_slot(kTotalCalls); continue; }
      "\\+"            { add_slot(kRound); continue; }
      "\\" name_part+  { substitute(start + 1); continue; }
      name_part+       { substitute(start); continue; }
      *                { keep(); continue; }
    */
  }
}

void MacroBody::expand(std::span<const std::string> arguments, size_t total_calls, size_t round,
                       bool alternate, std::string& out) const {
  out.clear();
  for (const Piece& piece : pieces_) {
    out += piece.text;
    if (piece.slot >= 0) {
      out += alternate || piece.bare_name.empty() ? arguments[piece.slot] : piece.bare_name;
      if (piece.has_ampersand && !alternate) out += '&';
    } else if (piece.slot != kNoSlot) {
      out += std::to_string(piece.slot == kRound ? round : total_calls);
    }
    if (out.size() > kMaxLineBytes) give_up("one expansion is larger than the limit of {} MiB", kMaxLineBytes / kMiB);
  }
}

}  // namespace gcn::as
