// What the compiler's half of a kernel's printf and the host's half agree on.
//
// A call takes room in the launch's buffer and fills it with a PrintfRecord and the arguments. Each argument
// is a word that gives its kind and its size in bytes, and then its bytes, padded to whole words.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gcn::emu {

/// The only entry of `amdhsa.printf` in a code object that stores such records. Other entries mean LLVM's.
inline constexpr std::string_view kPrintfRecordsEntry = "0:0:gcnemu records 1";

/// At the start of the buffer.
struct PrintfBufferHeader {
  /// In bytes after the header. It counts calls that found no room, too.
  uint64_t used = 0;
  uint64_t capacity = 0;
};

struct PrintfRecord {
  /// In bytes, with the arguments.
  uint32_t size = 0;
  std::array<uint32_t, 3> workgroup{};
  /// The address of the format. It is stored last, so 0 means that the call has not ended.
  uint64_t format = 0;
};

enum class PrintfArgument : uint8_t {
  number,
  /// For `%s`, the host reads the text when the launch has ended.
  address,
  /// A string that may change or vanish before then, copied.
  text,
};

inline constexpr unsigned kPrintfKindShift = 30;

/// %[flags][width][.precision][vN][length]letter
struct PrintfConversion {
  /// From the percent sign to the precision, as C takes it.
  std::string layout;
  std::optional<uint32_t> precision;
  uint32_t components = 1;
  std::string_view length;
  char letter = 0;
};

/// Takes `format` up to and with its next conversion, and adds the plain text before that to `text`.
/// What is no valid conversion counts as plain text. Nothing at the end of the format.
std::optional<PrintfConversion> take_printf_conversion(std::string_view& format, std::string& text);

}  // namespace gcn::emu
