// Which files on disk a compiled program depends on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gcn::emu {

/// The prerequisites of the one rule that `clang -MMD` writes.
std::vector<std::string> parse_dependency_rule(std::string_view rule);

/// The headers that were read, and every place where a new file would be found in the stead of one.
/// `options` are clang's, and name the folders that it searches.
std::vector<std::string> watched_headers(const std::vector<std::string>& read,
                                         const std::vector<std::string>& options);

}  // namespace gcn::emu
