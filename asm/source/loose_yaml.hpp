#pragma once

#include <string>
#include <string_view>

namespace gcn::as {

// LLVM's reader takes two things inside braces that YAML forbids, and AMD's kernels of code object version 2
// use both: a list whose items start lines with dashes, and keys that start lines with no comma before them.
// This adds the brackets and commas, and keeps each line where it is.
std::string tighten_yaml(std::string_view loose);

}  // namespace gcn::as
