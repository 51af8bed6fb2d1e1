#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gcn::emu {

class Launch;

/// Why a launch can never run: what it asks for, the limit, and the way out if there is one.
/// `lds_bytes` is exact, where the dispatch holds only what fits 32 bits.
std::optional<std::string> why_refused(const Launch& launch, uint64_t lds_bytes);

}  // namespace gcn::emu
