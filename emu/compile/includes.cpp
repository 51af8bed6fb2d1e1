#include "emu/compile/includes.hpp"

#include <filesystem>
#include <set>

namespace gcn::emu {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> include_folders(const std::vector<std::string>& options) {
  std::set<fs::path> folders;
  for (size_t i = 0; i < options.size(); ++i) {
    for (const std::string_view flag : {"-I", "-iquote", "-isystem", "-idirafter"}) {
      if (!options[i].starts_with(flag)) continue;
      const bool separate = options[i] == flag && i + 1 < options.size();
      folders.insert(fs::path(separate ? options[i + 1] : options[i].substr(flag.size())).lexically_normal());
    }
  }
  return folders;
}

}  // namespace

std::vector<std::string> parse_dependency_rule(std::string_view rule) {
  std::vector<std::string> files(1);
  for (size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view pair = rule.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      files.back() += rule[++i];
    } else if (rule[i] == ' ' || rule[i] == '\n' || pair == "\\\n") {
      files.emplace_back();
    } else {
      files.back() += rule[i];
    }
  }
  std::erase(files, "");
  return files;
}

std::vector<std::string> watched_headers(const std::vector<std::string>& read,
                                         const std::vector<std::string>& options) {
  const std::set<fs::path> searched = include_folders(options);
  std::set<fs::path> rivals = searched;
  for (const fs::path header : read) rivals.insert(header.parent_path());

  std::set<std::string> watched(read.begin(), read.end());
  for (const fs::path header : read) {
    for (const fs::path& found_in : searched) {
      const fs::path name = header.lexically_normal().lexically_relative(found_in);
      if (name.empty() || *name.begin() == "..") continue;
      for (const fs::path& rival : rivals) watched.insert(rival / name);
    }
  }
  return {watched.begin(), watched.end()};
}

}  // namespace gcn::emu
