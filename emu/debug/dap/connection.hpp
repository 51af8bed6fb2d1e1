#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "emu/debug/dap/json.hpp"

namespace gcn::debug::dap {

struct ClientRequest {
  int64_t number = 0;
  std::string command;
  Json arguments;
};

/// The protocol's messages on a pair of descriptors.
class Connection {
 public:
  Connection(int input, int output) : input_(input), output_(output) {}

  /// Nothing once the connection is closed, nor without `waits` if no whole request has come yet.
  std::optional<ClientRequest> receive(bool waits);
  /// The same for a message of any type.
  std::optional<Json> receive_message(bool waits);
  int input() const { return input_; }
  void close() { is_open_ = false; }
  bool is_open() const { return is_open_; }
  /// Why it was closed, if the client sent what is not the protocol.
  const std::string& problem() const { return problem_; }

  void respond(const ClientRequest& request, Json body);
  void refuse(const ClientRequest& request, const std::string& reason);
  void announce(std::string_view event, Json body = Json::object());
  /// Sends nothing for empty text.
  void print(std::string_view category, const std::string& text);
  /// It gets the next number, unless it is given one.
  void send(Json message, std::optional<int64_t> number = std::nullopt);

 private:
  std::optional<Json> cut_message();
  bool read_more(bool waits);
  void give_up(const InputError& error);

  int input_;
  int output_;
  bool is_open_ = true;
  std::string problem_;
  std::string unread_;
  int64_t messages_sent_ = 0;
};

}  // namespace gcn::debug::dap
