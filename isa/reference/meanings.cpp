#include "isa/reference/meanings.hpp"

#include <fnmatch.h>

#include "isa/reference/meanings_text.hpp"
#include "isa/support/text.hpp"

namespace gcn::isa {

std::string meaning_of(const Operation& operation) {
  const std::string name(operation.name);
  std::string meaning;
  size_t parts = 0;
  bool is_found = false;
  for (const std::string_view row : split(kMeaningsText, '\n')) {
    if (row.starts_with('[')) {
      if (parts++ == 1 && !is_found) return "";
      is_found = false;
      continue;
    }
    if (is_found || row.empty() || row.starts_with('#')) continue;
    const std::string pattern(row.substr(0, row.find(' ')));
    is_found = fnmatch(pattern.c_str(), name.c_str(), FNM_EXTMATCH) == 0;
    const std::string_view text = trim(row.substr(pattern.size()));
    if (is_found && !text.empty()) meaning.append(meaning.empty() ? "" : "; ").append(text);
  }
  return meaning;
}

}  // namespace gcn::isa
