// Collects the short pieces of one instruction on the stack: growing a string piece by piece is slow.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace gcn::isa {

struct Hex {
  int64_t value;
};

class TextWriter {
 public:
  explicit TextWriter(std::string& out) : out_(out) {}
  TextWriter(const TextWriter&) = delete;
  TextWriter& operator=(const TextWriter&) = delete;
  ~TextWriter() { flush(); }

  TextWriter& operator<<(char letter) {
    *end_++ = letter;
    return *this;
  }
  // For the syntax's own words.
  TextWriter& operator<<(std::string_view word) {
    std::memcpy(end_, word.data(), word.size());
    end_ += word.size();
    return *this;
  }
  TextWriter& operator<<(std::integral auto number) {
    end_ = std::to_chars(end_, buffer_.end(), +number).ptr;
    return *this;
  }
  TextWriter& operator<<(Hex number) {
    *this << (number.value < 0 ? "-0x" : "0x");
    end_ = std::to_chars(end_, buffer_.end(), number.value < 0 ? -number.value : number.value, 16).ptr;
    return *this;
  }
  // For text of any length.
  void append_long(std::string_view text) {
    flush();
    out_ += text;
  }

 private:
  void flush() {
    out_.append(buffer_.data(), end_ - buffer_.data());
    end_ = buffer_.data();
  }

  std::string& out_;
  std::array<char, 320> buffer_;  // The longest instruction, a typed buffer access, has under 200 letters.
  char* end_ = buffer_.data();
};

}  // namespace gcn::isa
