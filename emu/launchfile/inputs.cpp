#include "emu/launchfile/inputs.hpp"

#include "emu/launchfile/argument_spec.hpp"

namespace gcn::emu {

std::vector<std::filesystem::path> files_named_by(const LaunchFile& file) {
  std::vector<std::filesystem::path> paths{file.file};
  paths.insert(paths.end(), file.suppressions.begin(), file.suppressions.end());
  for (const auto& [name, spec] : file.buffers) paths.emplace_back(data_file_in(spec));
  for (const auto& [name, image] : file.images) paths.emplace_back(data_file_in(image.data));
  if (file.state) paths.insert(paths.end(), {file.state->image, file.state->gds});
  for (const LaunchSpec& launch : file.launches) {
    paths.push_back(launch.file);
    for (const std::string& spec : launch.arguments) paths.emplace_back(data_file_in(spec));
    if (!launch.expect) continue;
    for (const ExpectedValues& values : launch.expect->values) {
      if (!values.is_list) paths.emplace_back(values.texts.at(0));
    }
  }
  for (std::filesystem::path& path : paths) path = file.resolve(path);
  paths.push_back(file.path);
  return paths;
}

}  // namespace gcn::emu
