#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "emu/debug/dap/json.hpp"
#include "emu/debug/session/session.hpp"

namespace gcn::debug::dap {

/// Waves, frames and source lines as the client knows them.
class Places {
 public:
  /// `first_line` is the client's number for the first line of a file.
  Places(Session& session, unsigned first_line) : session_(session), first_line_(first_line) {}

  /// Waves are numbered from 1 through the grid, so a number means the same at any time.
  uint64_t thread_of(WaveId wave) const;
  /// Throws Error unless that wave is resident.
  WaveId wave_of(uint64_t thread) const;
  /// The frame that "frameId" names, or else the session's. The lane is the session's.
  Focus focus_of(const Json& arguments) const;

  uint64_t line_of(const Json& breakpoint) const {
    return count_member(breakpoint, "line") + 1 - first_line_;
  }
  /// Sets "line", and "source" under the given name. It does nothing for code without a line.
  void add_line(Json& object, const char* source_name, const SourceLine& line);

  Json threads() const;
  Json stack_trace(const Json& arguments, unsigned first_column);
  Json source(const Json& arguments) const;

 private:
  uint64_t waves_per_group() const;

  Session& session_;
  unsigned first_line_;
  /// The client's number for a frame, or for a source, is its index here plus one.
  std::vector<std::pair<WaveId, unsigned>> frames_;
  /// Sources that only a code object holds.
  std::vector<const std::vector<std::string>*> texts_;
};

}  // namespace gcn::debug::dap
