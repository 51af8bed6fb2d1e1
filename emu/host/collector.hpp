// How results get from the processes of a host program to `gcnemu exec`: over a socket that has no file, so
// that nothing is left behind however they end.
#pragma once

#include <sys/types.h>

#include <list>
#include <set>
#include <string>

#include "emu/host/results.hpp"

namespace gcn::host {

/// `gcnemu exec` sets it to Collector::address. Without it, a driver writes its own outputs, and leaves the
/// host's terminal and signals alone.
inline constexpr const char* kCollectorVariable = "GCNEMU_COLLECTOR";

class Collector {
 public:
  Collector();
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  /// This kills the processes that are still connected, and so does the end of this process by any cause.
  ~Collector();

  const std::string& address() const { return address_; }
  /// Takes in what has arrived, after waiting up to that long for anything, or for `other` to be readable. A
  /// negative time has no end. False if nothing had arrived.
  bool collect(int milliseconds, int other = -1);

  Results& results() { return results_; }
  std::set<pid_t> connected_processes() const;
  /// All that ever connected.
  const std::set<pid_t>& processes() const { return processes_; }

 private:
  struct Connection {
    int socket;
    pid_t process;
    ResultsDecoder decoder;
    std::string received{};
  };

  void accept_connection();
  /// False at its end.
  bool receive(Connection& connection);

  int listener_;
  std::string address_;
  std::list<Connection> connections_;
  std::set<pid_t> processes_;
  ProgramPool programs_;
  Results results_;
};

/// The driver's end.
class CollectorLink {
 public:
  /// Throws InputError if nothing listens there.
  explicit CollectorLink(const std::string& address);
  CollectorLink(const CollectorLink&) = delete;
  CollectorLink& operator=(const CollectorLink&) = delete;
  /// Only for the child after a fork, which makes a link of its own.
  ~CollectorLink();

  /// When it returns, the results are out of this process. Throws InputError if they are not.
  void send(const Results& results);

 private:
  int socket_;
  ResultsEncoder encoder_;
};

}  // namespace gcn::host
