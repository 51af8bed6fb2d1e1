#include "emu/runtime/printf.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "emu/compile/printf_format.hpp"
#include "emu/runtime/printf_llvm.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

using PrintfBytes = std::span<const std::byte>;

std::shared_ptr<std::byte> reserve_printf_pages() {
  // Shared pages do not count against `ulimit -d`, which private ones do even while untouched.
  void* pages = mmap(nullptr, kPrintfBufferBytes, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw InputError("out of host memory for printf's buffer");
  return {static_cast<std::byte*>(pages), [](std::byte* start) { munmap(start, kPrintfBufferBytes); }};
}

/// Up to its terminator, or to the end of its buffer.
std::string_view guest_string(const AddressSpace& memory, uint64_t address) {
  const Region* region = memory.region_at(address);
  if (region == nullptr) return address == 0 ? "(null)" : "(no string)";
  const std::string_view rest(reinterpret_cast<const char*>(region->host(address)),
                              region->size - (address - region->address));
  return rest.substr(0, rest.find('\0'));
}

/// Those that are whole. A fault or a pause may have left some half written, or not yet begun.
std::vector<const std::byte*> find_records(PrintfBytes rest) {
  std::vector<const std::byte*> records;
  while (rest.size() >= sizeof(PrintfRecord)) {
    const auto record = load_bytes<PrintfRecord>(rest.data());
    const bool has_size = record.size >= sizeof record && record.size <= rest.size();
    if (has_size && record.format != 0) records.push_back(rest.data());
    rest = rest.subspan(has_size ? record.size : sizeof(uint32_t));
  }
  return records;
}

void append_record(std::string& output, const std::byte* start, const AddressSpace& memory) {
  const auto record = load_bytes<PrintfRecord>(start);
  PrintfBytes rest(start + sizeof record, start + record.size);
  append_formatted(
      output, guest_string(memory, record.format), [&](char letter) -> std::optional<PrintfBytes> {
        if (rest.size() < sizeof(uint32_t)) return std::nullopt;
        const auto word = load_bytes<uint32_t>(rest.data());
        const size_t size = word & ((1U << kPrintfKindShift) - 1);
        const size_t room = sizeof word + round_up(size, sizeof word);
        if (room > rest.size()) return std::nullopt;
        const PrintfBytes bytes = std::exchange(rest, rest.subspan(room)).subspan(sizeof word, size);
        if (letter != 's' || static_cast<PrintfArgument>(word >> kPrintfKindShift) == PrintfArgument::text)
          return bytes;
        const std::string_view text =
            guest_string(memory, size == sizeof(uint64_t) ? load_bytes<uint64_t>(bytes.data()) : 0);
        return std::as_bytes(std::span(text));
      });
}

}  // namespace

PrintfBuffer::PrintfBuffer(const Module& module)
    : module_(module),
      names_workgroups_(module.program().object().printf_formats().front() == kPrintfRecordsEntry),
      pages_(reserve_printf_pages()),
      buffer_(module.device(),
              Buffer::At{module.device().memory().find_room(kPrintfBufferBytes, Arena::runtime)},
              std::span(pages_.get(), kPrintfBufferBytes), "the printf buffer") {
  if (names_workgroups_) {
    store_bytes(pages_.get(),
                PrintfBufferHeader{.capacity = kPrintfBufferBytes - sizeof(PrintfBufferHeader)});
  } else {
    reset_llvm_printf_buffer(buffer_.bytes());
  }
}

Printed PrintfBuffer::read() const {
  if (!names_workgroups_) return read_llvm_printf_buffer(buffer_.bytes(), module_.program());
  const uint64_t used = load_bytes<PrintfBufferHeader>(pages_.get()).used;
  const PrintfBytes room = buffer_.bytes().subspan(sizeof(PrintfBufferHeader));
  std::vector<const std::byte*> records = find_records(room.first(std::min(used, room.size())));
  // One host thread runs all of a workgroup, so its own records are in the same order in every run.
  std::stable_sort(records.begin(), records.end(), [](const std::byte* a, const std::byte* b) {
    const auto [ax, ay, az] = load_bytes<PrintfRecord>(a).workgroup;
    const auto [bx, by, bz] = load_bytes<PrintfRecord>(b).workgroup;
    return std::tie(az, ay, ax) < std::tie(bz, by, bx);
  });
  Printed printed{.overflowed = used > room.size()};
  for (const std::byte* record : records) append_record(printed.text, record, module_.device().memory());
  return printed;
}

}  // namespace gcn::emu
