#include "emu/compile/string_source.hpp"

#include <algorithm>
#include <cstdlib>

#include "emu/compile/cache.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/log.hpp"

namespace gcn::emu {
namespace {

std::filesystem::path folder_for_sources() {
  if (const std::filesystem::path cache = cache_directory(); !cache.empty())
    return absolute(cache) / "sources";
  static const std::filesystem::path kTemporary = [] {
    std::string path = std::filesystem::temp_directory_path() / "gcnemu-sources-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) throw InputError("cannot make " + path);
    return path;
  }();
  return kTemporary;
}

bool came_as_string(const SourceText& source) { return source.name == name_for_string(source.text); }

}  // namespace

std::string name_for_string(std::string_view text) {
  return "program-" + digest_of(text).substr(0, 8) + ".cl";
}

std::filesystem::path openable_path(const ProgramFacts& facts, const std::string& name) try {
  const SourceText* source = facts.find_source(name);
  if (source == nullptr || std::none_of(facts.sources.begin(), facts.sources.end(), came_as_string))
    return name;
  // The name comes from a code object, so only its last part is trusted.
  const std::filesystem::path folder = folder_for_sources() / digest_of(source->text).substr(0, 16);
  const std::filesystem::path path = folder / std::filesystem::path(source->name).filename();
  if (exists(path)) return path;
  create_directories(folder);
  write_file(path, source->text);
  return path;
} catch (const std::runtime_error& error) {
  log_info("cannot save the source of {}: {}", name, error.what());
  return name;
}

}  // namespace gcn::emu
