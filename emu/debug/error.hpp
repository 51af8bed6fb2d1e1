#pragma once

#include <utility>

#include <fmt/core.h>

#include "isa/support/error.hpp"

namespace gcn::debug {

/// A request that cannot be carried out. The front end shows it, and the session goes on.
class Error : public InputError {
 public:
  template <class... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : InputError(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// A fair question whose answer cannot be known. The reason is shown in place of the value.
class Unknowable : public Error {
 public:
  using Error::Error;
};

}  // namespace gcn::debug
