#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "emu/debug/dap/inspector.hpp"

namespace gcn::debug::dap {

struct RunSettings {
  bool stops_at_entry = false;
  bool stops_at_end = false;
  /// "Run without debugging".
  bool never_stops = false;
};

/// Moves a session for the client, and tells it of each stop.
class Controller {
 public:
  /// `serve_waiting` is called often during a run, to answer the requests that have come.
  Controller(Connection& connection, Inspector& inspector, const RunSettings& settings,
             std::function<void()> serve_waiting);

  bool is_running() const { return is_running_; }
  /// Runs the first launch, or stops at its entry.
  void start();
  /// Goes on with a run that has passed the end of the launch before.
  void enter_next_launch();
  /// Carries out and answers a request that moves the launch. False for any other request.
  bool carry_out(const ClientRequest& request);
  void pause() { is_pausing_ = true; }
  bool is_pausing() const { return is_pausing_; }
  Json exception_info() const;

 private:
  bool is_interrupted();
  void run_for(const ClientRequest& request, const Motion& motion);
  void run_command(const ClientRequest& request, const std::string& line);
  void acknowledge();
  /// `first_move` begins the motion, which is taken up again after each log point.
  void run(const Motion& motion, const std::function<Stop()>& first_move);
  bool passes(Stop& stop);
  void leave_launch();
  void announce_stop(const Stop& stop);

  Connection& connection_;
  Inspector& inspector_;
  Session& session_;
  const RunSettings& settings_;
  std::function<void()> serve_waiting_;

  bool is_running_ = false;
  bool is_pausing_ = false;
  /// The request of the running motion. It is answered once the launch has moved, since it can be refused
  /// until then.
  std::optional<ClientRequest> unanswered_;
  /// The lane that a console command chose. A lane that a stop singles out lasts only until the next run.
  std::optional<unsigned> chosen_lane_;
  std::optional<uint64_t> generation_at_fault_;
  std::vector<emu::Finding> findings_;
};

}  // namespace gcn::debug::dap
