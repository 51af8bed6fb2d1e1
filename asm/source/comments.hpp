#pragma once

namespace gcn::as {

// Where the first comment of a line starts (`;`, `//` or `/*`, outside quotes), or else its '\n'.
const char* find_comment(const char* cursor);

}  // namespace gcn::as
