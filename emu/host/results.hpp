// What the processes of one run have found. Each hands its part on in pieces, and one place adds them up.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "emu/profile/profiler.hpp"
#include "emu/report/report.hpp"

namespace gcn::host {

struct Results {
  emu::Report report;
  uint64_t launches = 0;
  /// Each kernel that was launched, as its program's name and its own.
  std::set<std::string> kernels;
  bool has_faulted = false;
  /// Something that the user asked for could not be done, or not be written.
  bool has_lost_output = false;
  /// Absolute paths of what builds have read, which no output may replace.
  std::set<std::string> inputs;
  /// Null unless kernels are profiled.
  std::unique_ptr<profile::Profiler> profiler;

  void add(const Results& other);
};

/// For one stream of messages, which carries each program only once.
class ResultsEncoder {
 public:
  std::string encode(const Results& results);

 private:
  /// With the numbers that stand for them.
  std::map<std::shared_ptr<const emu::Program>, uint32_t> sent_;
};

/// Programs by their content, so that a kernel has one profile however often and wherever it was built.
using ProgramPool = std::multimap<std::string, std::shared_ptr<const emu::Program>>;

class ResultsDecoder {
 public:
  explicit ResultsDecoder(ProgramPool& pool) : pool_(pool) {}

  /// Throws InputError for a message that is damaged, or from another version.
  Results decode(const std::string& message);

 private:
  ProgramPool& pool_;
  std::vector<std::shared_ptr<const emu::Program>> received_;
};

}  // namespace gcn::host
