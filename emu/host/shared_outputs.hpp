// The outputs of an installed driver, where no `gcnemu exec` collects. The processes of a run add to one
// hidden file of results beside the first output, and write the outputs from that.
#pragma once

#include <filesystem>
#include <string>

#include "emu/host/results.hpp"
#include "emu/host/settings.hpp"

namespace gcn::host {

class SharedOutputs {
 public:
  /// There must be an output that is a file.
  explicit SharedOutputs(const Settings& settings);

  /// Throws InputError if the hidden file cannot be kept.
  void add(const Results& more) const;

 private:
  void make_way_for_new_run(const std::string& old_starter, const Results& old) const;

  const Settings& settings_;
  std::filesystem::path state_path_;
  /// A run is the process that was started with the output's variable set, and all that it starts.
  std::string run_;
  /// Who started the run, unless that is a shell with job control: a person then sees each run's outputs.
  std::string starter_;
};

}  // namespace gcn::host
