#include "asm/source/comments.hpp"

/*!include:re2c "asm/source/common.re" */

namespace gcn::as {

const char* find_comment(const char* cursor) {
  for (const char* marker = cursor;;) {
    const char* start = cursor;
    /*!re2c
      line_end | [/][*]                     { return start; }
      string | character | ['] [^'\n]+ [']  { continue; }
      *                                     { continue; }
    */
  }
}

}  // namespace gcn::as
