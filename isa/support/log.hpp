// The log of --verbose and GCNEMU_LOG, on stderr. It tells what the tools did; results never go here.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>
#include <utility>

namespace gcn {

inline constexpr const char* kLogVariable = "GCNEMU_LOG";

enum class LogLevel : uint8_t { trace, debug, info };

/// The first call reads GCNEMU_LOG, and throws InputError unless that is empty or one of spdlog's levels.
bool is_logged(LogLevel level);
void write_log(LogLevel level, std::string_view text);

/// Builds, cache hits and launches.
template <class... Arguments>
void log_info(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
  if (is_logged(LogLevel::info))
    write_log(LogLevel::info, fmt::format(text, std::forward<Arguments>(arguments)...));
}

/// What is more frequent: API calls, and the blocks that the JIT compiles.
template <class... Arguments>
void log_debug(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
  if (is_logged(LogLevel::debug))
    write_log(LogLevel::debug, fmt::format(text, std::forward<Arguments>(arguments)...));
}

}  // namespace gcn
