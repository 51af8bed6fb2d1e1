#pragma once

#include <string>

namespace gcn::debug::dap {

/// While it lives, a standard stream is a file in memory, and only `original` reaches the client. So
/// nothing that a launch reads or prints can disturb the protocol.
class DivertedStream {
 public:
  explicit DivertedStream(int descriptor);
  DivertedStream(const DivertedStream&) = delete;
  DivertedStream& operator=(const DivertedStream&) = delete;
  ~DivertedStream();

  int original() const { return original_; }
  /// What has been written since the last call.
  std::string take() const;

 private:
  int descriptor_;
  int original_;
};

}  // namespace gcn::debug::dap
