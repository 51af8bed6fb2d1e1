#include "emu/compile/cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <functional>

#include "emu/compile/toolchain.hpp"
#include "isa/support/file.hpp"
#include "isa/support/log.hpp"

namespace gcn::emu {
namespace {

namespace fs = std::filesystem;

// Entries are spread over 256 folders by their hash, and each is kept small by itself: 1 GiB in all.
constexpr uintmax_t kShardBytes = uintmax_t{4} << 20;

struct ToolState {
  std::string path;
  std::string stamp;
};

void fields(auto& archive, ToolState& tool) { archive(tool.path, tool.stamp); }

/// Changes with every write to the file: unlike the time of modification, no program can set ctime.
std::string stamp_of(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

std::string digest_of_bytes(std::span<const uint8_t> bytes) {
  return digest_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void drop_least_recently_used(const fs::path& shard) {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const auto& entry : fs::directory_iterator(shard))
    entries.emplace_back(entry.last_write_time(), entry);
  std::sort(entries.begin(), entries.end(), std::greater{});
  uintmax_t kept = 0;
  for (const auto& [time, path] : entries) {
    if (path.extension() != ".program") continue;
    if (kept > kShardBytes) {
      fs::remove(path);
    } else {
      kept += fs::file_size(path);
    }
  }
}

}  // namespace

std::string digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

fs::path cache_directory() {
  if (const auto chosen = environment_variable("GCNEMU_CACHE_DIR"); !chosen.empty()) {
    return chosen == "off" ? "" : chosen;
  }
  if (const fs::path base = environment_variable("XDG_CACHE_HOME"); base.is_absolute())
    return base / "gcnemu";
  const fs::path home = environment_variable("HOME");
  return home.empty() ? home : home / ".cache/gcnemu";
}

CacheEntry::CacheEntry(const CompileJob& job, std::string_view preprocessed) : path_(cache_directory()) {
  if (path_.empty()) return;
  ArchiveWriter key;
  key(job, stamp_of(job.compiler), preprocessed);
  const std::string digest = digest_of_bytes(key.bytes());
  path_ /= fs::path(digest.substr(0, 2)) / (digest.substr(2) + ".program");
}

std::optional<CompileResult> CacheEntry::load() const try {
  if (!fs::exists(path_)) return std::nullopt;
  const std::vector<uint8_t> file = read_file(path_);
  std::string checksum;
  std::vector<uint8_t> body;
  ArchiveReader{file}(checksum, body);
  if (checksum != digest_of_bytes(body)) return std::nullopt;

  std::vector<ToolState> tools;
  CompileResult result;
  ArchiveReader{body}(tools, result);
  for (const ToolState& tool : tools) {
    if (stamp_of(tool.path) != tool.stamp) return std::nullopt;
  }
  std::error_code read_only;
  fs::last_write_time(path_, fs::file_time_type::clock::now(), read_only);
  log_info("cache hit: {}", path_.native());
  return result;
} catch (const std::runtime_error& error) {
  log_info("cannot read the cache: {}", error.what());
  return std::nullopt;
}

void CacheEntry::store(const CompileResult& result, std::span<const std::string> tools) const try {
  if (path_.empty()) return;
  std::vector<ToolState> states;
  for (const std::string& tool : tools) states.push_back({tool, stamp_of(tool)});
  ArchiveWriter body;
  body(states, result);
  ArchiveWriter file;
  file(digest_of_bytes(body.bytes()), body.bytes());
  fs::create_directories(path_.parent_path());
  write_file(path_, file.bytes());
  drop_least_recently_used(path_.parent_path());
} catch (const std::runtime_error& error) {
  log_info("cannot write the cache: {}", error.what());
}

}  // namespace gcn::emu
