#include "emu/host/collector.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <vector>

#include "emu/host/outputs.hpp"
#include "emu/host/threads.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::host {
namespace {

/// A message is its length, then what ResultsEncoder gives.
using MessageLength = uint64_t;
/// Linux's abstract names begin with a zero byte.
constexpr size_t kNameOffset = offsetof(sockaddr_un, sun_path) + 1;

int checked_call(int result, std::string_view what) {
  if (result < 0) throw InputError(fmt::format("cannot {}: {}", what, std::strerror(errno)));
  return result;
}

int new_socket() { return checked_call(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"); }

}  // namespace

Collector::Collector() : listener_(new_socket()) {
  // Given no name, the kernel chooses a free one.
  sockaddr_un name{.sun_family = AF_UNIX};
  socklen_t length = sizeof name;
  auto* const generic = reinterpret_cast<sockaddr*>(&name);
  checked_call(bind(listener_, generic, sizeof name.sun_family), "name a socket");
  checked_call(getsockname(listener_, generic, &length), "name a socket");
  checked_call(listen(listener_, SOMAXCONN), "listen on a socket");
  address_.assign(&name.sun_path[1], length - kNameOffset);
}

Collector::~Collector() {
  for (const Connection& connection : connections_) close(connection.socket);
  close(listener_);
}

bool Collector::collect(int milliseconds, int other) {
  std::vector<pollfd> polled{{other, POLLIN}, {listener_, POLLIN}};
  for (const Connection& connection : connections_) polled.push_back({connection.socket, POLLIN});
  const int ready = poll(polled.data(), polled.size(), milliseconds);
  size_t index = 2;
  connections_.remove_if([&](Connection& connection) {
    if (polled[index++].revents == 0 || receive(connection)) return false;
    close(connection.socket);
    return true;
  });
  if (polled[1].revents != 0) accept_connection();
  return ready > (polled[0].revents != 0 ? 1 : 0);
}

void Collector::accept_connection() {
  const int socket =
      checked_call(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC), "take a process's results");
  ucred peer{};
  socklen_t length = sizeof peer;
  // Such a socket has no permissions. Root's program may have changed its user.
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 ||
      (peer.uid != geteuid() && peer.uid != 0 && geteuid() != 0)) {
    close(socket);
    return;
  }
  connections_.push_back({socket, peer.pid, ResultsDecoder(programs_)});
  processes_.insert(peer.pid);
}

bool Collector::receive(Connection& connection) {
  std::array<char, 1 << 16> block;
  const ssize_t count = TEMP_FAILURE_RETRY(read(connection.socket, block.data(), block.size()));
  if (count <= 0) return false;
  std::string& received = connection.received;
  received.append(block.data(), static_cast<size_t>(count));
  size_t taken = 0;
  while (received.size() - taken >= sizeof(MessageLength)) {
    const auto length = load_bytes<MessageLength>(&received[taken]);
    if (length > received.size() - taken - sizeof length) break;
    try {
      results_.add(connection.decoder.decode(received.substr(taken + sizeof length, length)));
    } catch (const InputError& error) {
      print_error(error.what());
      results_.has_lost_output = true;
    }
    taken += sizeof length + length;
  }
  received.erase(0, taken);
  return true;
}

std::set<pid_t> Collector::connected_processes() const {
  std::set<pid_t> connected;
  for (const Connection& connection : connections_) connected.insert(connection.process);
  return connected;
}

CollectorLink::CollectorLink(const std::string& address) : socket_(new_socket()) {
  sockaddr_un name{.sun_family = AF_UNIX};
  const size_t length = kNameOffset + address.copy(&name.sun_path[1], sizeof name.sun_path - 1);
  if (TEMP_FAILURE_RETRY(connect(socket_, reinterpret_cast<sockaddr*>(&name), length)) != 0) {
    close(socket_);
    throw InputError(
        fmt::format("the 'gcnemu exec' that started this program is gone, so its results would be "
                    "lost; unset {} to run without it",
                    kCollectorVariable));
  }
  // Nobody would be left to end a kernel that never does.
  start_background_thread([socket = socket_] {
    pollfd hang_up{socket, 0};
    if (TEMP_FAILURE_RETRY(poll(&hang_up, 1, -1)) > 0 && (hang_up.revents & POLLHUP) != 0)
      kill(getpid(), SIGKILL);
  });
}

CollectorLink::~CollectorLink() { close(socket_); }

void CollectorLink::send(const Results& results) {
  std::string message = encoder_.encode(results);
  const MessageLength length = message.size();
  message.insert(0, reinterpret_cast<const char*>(&length), sizeof length);
  for (std::string_view rest = message; !rest.empty();) {
    const auto sent =
        static_cast<int>(TEMP_FAILURE_RETRY(::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL)));
    rest.remove_prefix(checked_call(sent, "hand results to 'gcnemu exec'"));
  }
}

}  // namespace gcn::host
