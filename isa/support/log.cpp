#include "isa/support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn {
namespace {

spdlog::level::level_enum chosen_log_level() {
  const char* const variable = std::getenv(kLogVariable);
  const std::string name = to_lower(variable != nullptr ? variable : "");
  const spdlog::level::level_enum level = spdlog::level::from_str(name);
  if (level != spdlog::level::off || name.empty() || name == "off") return level;
  throw InputError(
      fmt::format("{} is '{}'; it must be trace, debug, info, warn, error or off", kLogVariable, variable));
}

// Not spdlog's default logger, which belongs to the program that has loaded a driver.
spdlog::logger& logger() {
  static spdlog::logger* const kLogger = [] {
    const spdlog::level::level_enum level = chosen_log_level();
    auto* const made = new spdlog::logger("gcnemu", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("[%H:%M:%S.%e %n %P %l] %v");
    made->set_level(level);
    return made;
  }();
  return *kLogger;
}

spdlog::level::level_enum spdlog_level(LogLevel level) {
  return static_cast<spdlog::level::level_enum>(level);
}
static_assert(static_cast<int>(LogLevel::info) == spdlog::level::info);

}  // namespace

bool is_logged(LogLevel level) { return logger().should_log(spdlog_level(level)); }
void write_log(LogLevel level, std::string_view text) { logger().log(spdlog_level(level), text); }

}  // namespace gcn
