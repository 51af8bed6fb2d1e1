#include "emu/debug/dap/connection.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug::dap {
namespace {

constexpr size_t kMaxHeaderBytes = 4096;
constexpr size_t kMaxMessageBytes = size_t{16} << 20;
constexpr int kMaxJsonDepth = 64;

size_t content_length(std::string_view header) {
  constexpr std::string_view kField = "content-length:";
  for (const std::string_view line : split(header, '\n')) {
    if (to_lower(line).starts_with(kField))
      return parse_unsigned(trim(line.substr(kField.size())), 0, kMaxMessageBytes);
  }
  throw Error("its header has no Content-Length");
}

Json parse_content(const std::string& content) {
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > kMaxJsonDepth) throw Error("it is nested more than {} deep", kMaxJsonDepth);
    return true;
  };
  Json message = Json::parse(content, limit_depth, false);
  if (!message.is_object()) throw Error("it is not a JSON object");
  return message;
}

Json response_to(const ClientRequest& request, bool success, Json body) {
  return {{"type", "response"},
          {"request_seq", request.number},
          {"command", request.command},
          {"success", success},
          {"body", std::move(body)}};
}

bool is_ready(int descriptor, short event, bool waits) {
  pollfd wanted{.fd = descriptor, .events = event};
  return TEMP_FAILURE_RETRY(poll(&wanted, 1, waits ? -1 : 0)) != 0;
}

}  // namespace

std::optional<ClientRequest> Connection::receive(bool waits) try {
  while (const std::optional<Json> message = receive_message(waits)) {
    if (text_member(*message, "type") == "request") {
      return ClientRequest{number_member(*message, "seq"), text_member(*message, "command"),
                           member(*message, "arguments")};
    }
  }
  return std::nullopt;
} catch (const InputError& error) {
  give_up(error);
  return std::nullopt;
}

std::optional<Json> Connection::receive_message(bool waits) try {
  while (is_open_) {
    if (std::optional<Json> message = cut_message()) return message;
    if (!read_more(waits)) break;
  }
  return std::nullopt;
} catch (const InputError& error) {
  give_up(error);
  return std::nullopt;
}

void Connection::give_up(const InputError& error) {
  problem_ = fmt::format("bad Debug Adapter Protocol message: {}", error.what());
  close();
}

std::optional<Json> Connection::cut_message() {
  constexpr std::string_view kBlankLine = "\r\n\r\n";
  const size_t header_end = unread_.find(kBlankLine);
  if (std::min(header_end, unread_.size()) > kMaxHeaderBytes)
    throw Error("its header is longer than {} bytes", kMaxHeaderBytes);
  if (header_end == std::string::npos) return std::nullopt;
  const size_t begin = header_end + kBlankLine.size();
  const size_t length = content_length(std::string_view(unread_).substr(0, header_end));
  if (unread_.size() < begin + length) return std::nullopt;
  Json message = parse_content(unread_.substr(begin, length));
  unread_.erase(0, begin + length);
  return message;
}

bool Connection::read_more(bool waits) {
  if (!is_ready(input_, POLLIN, waits)) return false;
  std::array<char, 65536> piece;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(input_, piece.data(), piece.size()));
  if (count > 0) {
    unread_.append(piece.data(), count);
  } else if (trim(unread_).empty()) {
    close();
  } else {
    throw Error("the input ends inside it");
  }
  return count > 0;
}

void Connection::send(Json message, std::optional<int64_t> number) {
  message["seq"] = number ? *number : ++messages_sent_;
  // Source files and printf may hold any bytes.
  const std::string content = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  const std::string whole = fmt::format("Content-Length: {}\r\n\r\n{}", content.size(), content);
  for (std::string_view rest = whole; !rest.empty() && is_ready(output_, POLLOUT, true);) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(output_, rest.data(), rest.size()));
    if (count < 0) return close();
    rest.remove_prefix(count);
  }
}

void Connection::respond(const ClientRequest& request, Json body) {
  send(response_to(request, true, body.is_null() ? Json::object() : std::move(body)));
}

void Connection::refuse(const ClientRequest& request, const std::string& reason) {
  Json response = response_to(request, false, Json::object());
  response["message"] = reason;
  send(std::move(response));
}

void Connection::announce(std::string_view event, Json body) {
  send({{"type", "event"}, {"event", event}, {"body", std::move(body)}});
}

void Connection::print(std::string_view category, const std::string& text) {
  if (!text.empty()) announce("output", {{"category", category}, {"output", text}});
}

}  // namespace gcn::debug::dap
