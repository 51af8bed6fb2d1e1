#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/debug/expr/syntax.hpp"
#include "emu/debug/session/debuggee.hpp"

namespace gcn::debug {

using Id3 = std::array<uint64_t, 3>;

/// "5", "5,2" or "(5,2,0)". Throws Error.
Id3 parse_id(std::string_view text);

/// The workgroup, wave, lane or work-item that a breakpoint is limited to. An empty member matches all.
struct Audience {
  std::optional<Id3> workgroup;
  std::optional<uint32_t> wave;
  std::optional<unsigned> lane;
  std::optional<Id3> item;

  bool names_a_lane() const { return lane || item; }
  /// No lanes if the wave is not meant.
  emu::LaneMask lanes_in(const Debuggee& debuggee, WaveId id) const;
  /// Throws Error if the launch has no such member.
  void check(const Debuggee& debuggee) const;
  /// As it was typed, with a space before it.
  std::string text(const Debuggee& debuggee) const;
};

struct Condition {
  std::string text;
  Expression expression;

  /// Nothing for empty text. Throws Error.
  static std::optional<Condition> parse(std::string_view text);
};

/// The storage under a watchpoint.
struct Watched {
  const Type* type = nullptr;
  Location location;
  /// The wave whose registers or private memory are watched, or whose workgroup's LDS is.
  WaveId owner;
  emu::LaneMask lanes = emu::kAllLanes;
  /// For a private variable, the calls that led to its frame: afterwards others use the same bytes.
  std::vector<Call> calls;

  bool belongs_to_a_wave() const { return location.space >= Space::scratch; }
};

struct Breakpoint {
  enum class Kind : uint8_t { code, write, read, access };

  Kind kind = Kind::code;
  /// The location, or the watched expression.
  std::string subject;
  Audience audience;
  std::optional<Condition> condition;
  bool is_temporary = false;

  unsigned id = 0;
  bool is_enabled = true;
  uint64_t hits = 0;
  uint64_t hits_to_ignore = 0;
  /// In the present launch. Without any, a code breakpoint waits for a later one.
  std::vector<uint64_t> addresses;
  Watched watched;

  /// Takes "SUBJECT [workgroup N] [wave N] [lane N] [item N] [if EXPR]". Throws Error.
  static Breakpoint parse(Kind kind, std::string_view text);

  bool is_watchpoint() const { return kind != Kind::code; }
  /// "Breakpoint 2", "Read watchpoint 3".
  std::string title() const;
};

}  // namespace gcn::debug
