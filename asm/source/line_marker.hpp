#pragma once

#include <cstdint>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

namespace gcn::as {

// How the C preprocessor says where the next line came from: # 12 "defs.h" 1
struct LineMarker {
  uint32_t line = 0;
  std::string file;
  bool enters_file = false;

  static std::optional<LineMarker> parse(std::string_view text) {
    if (!text.starts_with("# ") || text.find('"') == text.npos) return std::nullopt;
    std::istringstream words{std::string(text.substr(1))};
    LineMarker marker;
    if (!(words >> marker.line >> std::ws) || words.peek() != '"' || !(words >> std::quoted(marker.file)))
      return std::nullopt;
    int flag = 0;
    marker.enters_file = words >> flag && flag == 1;
    return marker;
  }
};

}  // namespace gcn::as
