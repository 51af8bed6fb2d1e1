#include "emu/compile/cache.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <xxhash.h>

#include <algorithm>
#include <functional>

#include "emu/compile/archive.hpp"
#include "emu/compile/toolchain.hpp"
#include "isa/support/file.hpp"

namespace gcn::emu {
namespace {

namespace fs = std::filesystem;

// Entries are spread over 256 folders by their hash, and each is kept small by itself: 1 GiB in all.
constexpr uintmax_t kShardBytes = uintmax_t{4} << 20;

struct HeaderState {
  std::string path;
  /// Empty where there is no file.
  std::string digest;
};

void fields(auto& archive, HeaderState& header) { archive(header.path, header.digest); }

std::string digest_of(std::span<const uint8_t> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_of_file(const fs::path& path) {
  return fs::is_regular_file(path) ? digest_of(read_file(path)) : "";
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

CacheEntry::CacheEntry(std::span<const uint8_t> key) : path_(cache_directory()) {
  const std::string digest = digest_of(key);
  if (!path_.empty()) path_ /= fs::path(digest.substr(0, 2)) / (digest.substr(2) + ".program");
}

std::optional<CompileResult> CacheEntry::load() const try {
  if (!fs::exists(path_)) return std::nullopt;
  const std::vector<uint8_t> file = read_file(path_);
  std::string checksum;
  std::vector<uint8_t> body;
  ArchiveReader{file}(checksum, body);
  if (checksum != digest_of(body)) return std::nullopt;

  std::vector<HeaderState> headers;
  CompileResult result{.status = CompileResult::Status::ok};
  ArchiveReader{body}(headers, result.binary, result.log);
  for (const HeaderState& header : headers) {
    if (digest_of_file(header.path) != header.digest) return std::nullopt;
  }
  std::error_code read_only;
  fs::last_write_time(path_, started_, read_only);
  return result;
} catch (const std::runtime_error& error) {
  spdlog::debug("cannot read the cache: {}", error.what());
  return std::nullopt;
}

void CacheEntry::store(const CompileResult& result, const std::vector<std::string>& headers) const try {
  if (path_.empty()) return;
  std::vector<HeaderState> states;
  for (const std::string& header : headers) {
    states.push_back({header, digest_of_file(header)});
    if (!states.back().digest.empty() && fs::last_write_time(header) >= started_) return;
  }
  ArchiveWriter body;
  body(states, result.binary, result.log);
  ArchiveWriter file;
  file(digest_of(body.bytes()), body.bytes());
  fs::create_directories(path_.parent_path());
  write_file(path_, file.bytes());
  drop_least_recently_used(path_.parent_path());
} catch (const std::runtime_error& error) {
  spdlog::debug("cannot write the cache: {}", error.what());
}

}  // namespace gcn::emu
