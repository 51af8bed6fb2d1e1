// The names that C++ programmers know their kernels and functions by. A symbol that is not mangled is its
// own.
#pragma once

#include <string>
#include <string_view>

namespace gcn::isa {

// Without the result's type: "maths::sum<float>(float const*, int)".
std::string demangled(std::string_view symbol);
// Without the parameters too: "maths::sum<float>". It takes a demangled name as well.
std::string plain_name(std::string_view symbol);

// Whether `typed` is the symbol itself, or its demangled name with or without the parameters, the template
// arguments and the namespaces. Spaces do not count.
bool names_symbol(std::string_view typed, std::string_view symbol);

}  // namespace gcn::isa
