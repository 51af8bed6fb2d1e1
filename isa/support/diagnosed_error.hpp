#pragma once

#include <string>
#include <utility>

#include "isa/support/diagnostic.hpp"
#include "isa/support/error.hpp"

namespace gcn {

// An InputError that has its place in a text file.
class DiagnosedError : public InputError {
 public:
  explicit DiagnosedError(Diagnostic diagnostic)
      : InputError(diagnostic.file + ":" + std::to_string(diagnostic.line) + ": " + diagnostic.text),
        diagnostic_(std::move(diagnostic)) {}

  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

}  // namespace gcn
