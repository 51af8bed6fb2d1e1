#pragma once

#include <string>

namespace gcn::hip {

/// Where the program has made the current call, past HIP's own headers: "at main.hip:12"; without line
/// information, "in main"; or nothing.
const std::string& describe_call_site();

}  // namespace gcn::hip
