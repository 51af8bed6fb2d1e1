#pragma once

#include <functional>
#include <optional>

#include "emu/debug/dap/controller.hpp"

namespace gcn::debug::dap {

/// Answers a client's requests, from "initialize" through all launches of kernels.
class Conversation {
 public:
  /// `on_launch` gets the "launch" request, and refuses it by throwing Error.
  Conversation(Connection& connection, std::function<void(const ClientRequest&)> on_launch)
      : connection_(connection), on_launch_(std::move(on_launch)) {}

  /// False if there was none.
  bool serve_one(bool waits);
  /// For each launch of a kernel, until the session is released. The first answers the "launch" request.
  void serve_launch(Session& session);
  /// Before the session goes.
  void leave_session();

  bool has_launched() const { return has_launched_; }
  const Json& initialize_arguments() const { return initialize_arguments_; }

 private:
  void handle(const ClientRequest& request);
  /// The requests that need no launch.
  std::optional<Json> answer_about_debugging(const ClientRequest& request);
  void attach(Session& session);

  Connection& connection_;
  std::function<void(const ClientRequest&)> on_launch_;
  Json initialize_arguments_ = Json::object();
  ClientRequest launch_request_;
  unsigned first_line_ = 1;
  unsigned first_column_ = 1;
  RunSettings settings_;
  bool has_launched_ = false;
  bool is_configured_ = false;
  bool has_started_ = false;
  /// The inspector and the controller exist only while a program runs.
  std::optional<Inspector> inspector_;
  std::optional<Controller> controller_;
};

}  // namespace gcn::debug::dap
