#pragma once

#include <stdexcept>

namespace gcn {

// Input that cannot be used at all: an unreadable file, a bad option, a damaged object.
// The programs catch it at their edge and exit with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gcn
