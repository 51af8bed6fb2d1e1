#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emu/debug/dap/connection.hpp"
#include "emu/debug/dap/variables.hpp"

namespace gcn::debug::dap {

/// The session's breakpoints that the client has set, as opposed to console commands.
class ClientBreakpoints {
 public:
  enum class Kind : uint8_t { source, function, instruction, data };

  ClientBreakpoints(Session& session, Places& places) : session_(session), places_(places) {}

  /// Replaces all of a kind, or of a source file. Those that stay the same keep their counts.
  Json replace(Kind kind, const Json& arguments);
  /// Answers "dataBreakpointInfo".
  Json offer_to_watch(const Item& item);
  /// Tells the client of breakpoints that a new launch or a console command has moved or removed.
  void announce_changes(Connection& connection);

  /// The protocol's reason for a stop at it.
  const char* reason_for(const Hit& hit) const;
  /// What a log point has to say, in the session's focus. Nothing for any other breakpoint.
  std::optional<std::string> message_for(const Hit& hit);

 private:
  struct Entry {
    Kind kind = Kind::source;
    std::string file;
    Json wish;
    /// What the client was last told of the breakpoint.
    Json state;
  };

  Json place(Kind kind, const std::string& file, const Json& wish);
  Breakpoint breakpoint_for(Kind kind, const std::string& file, const Json& wish) const;
  const Item& watched_item(const Json& wish) const;
  Json state_of(const Breakpoint& breakpoint);
  const Breakpoint* find(unsigned id) const;

  Session& session_;
  Places& places_;
  /// By the session's numbers, which the client uses too.
  std::map<unsigned, Entry> entries_;
  /// By "dataId".
  std::vector<Item> watchable_;
};

}  // namespace gcn::debug::dap
