#include "emu/debug/dap/memory.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "emu/debug/dap/base64.hpp"
#include "isa/object/symbol_name.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug::dap {
namespace {

/// In the order of Space.
constexpr std::array<std::string_view, 4> kSpaceNames{"global", "lds", "gds", "private"};
constexpr uint64_t kMaxBytesRead = 4 << 20;
constexpr uint64_t kMaxInstructionsListed = 65536;

struct MemoryPlace {
  Location location;
  Focus focus;
  /// As the client knows it. Code is at the object's own addresses.
  uint64_t address = 0;
};

MemoryPlace place_named(const Session& session, const Places& places, const Json& arguments) {
  const std::string reference = text_member(arguments, "memoryReference");
  const std::vector<std::string_view> parts = split(reference, ':');
  const uint64_t address = parse_unsigned(parts.back()) + number_member(arguments, "offset", 0);
  if (parts.size() == 1) {
    const emu::Module& module = session.debuggee().launch().module();
    const bool is_code = module.holds(module.to_guest(address));
    return {{Space::global, is_code ? module.to_guest(address) : address}, session.focus(), address};
  }
  const size_t space = std::ranges::find(kSpaceNames, parts.front()) - kSpaceNames.begin();
  if (space == kSpaceNames.size() || parts.size() != 4)
    throw Error("'{}' is not a memory reference", reference);
  return {{static_cast<Space>(space), address},
          {places.wave_of(parse_unsigned(parts[1])), parse_unsigned(parts[2], 0, emu::kWaveSize - 1)},
          address};
}

/// The bytes asked for, up to the first that cannot be read.
std::vector<std::byte> readable_bytes(const Debuggee& debuggee, const MemoryPlace& place, uint64_t count) {
  std::vector<std::byte> bytes(count);
  const WaveView view = debuggee.view(place.focus.wave);
  uint64_t done = 0;
  for (uint64_t piece = count; piece > 0; piece = std::min(piece, count - done)) {
    try {
      debuggee.read(view, place.focus.lane.value_or(0), place.location + done,
                    std::span(bytes).subspan(done, piece));
      done += piece;
    } catch (const Error&) {
      piece /= 2;
    }
  }
  bytes.resize(done);
  return bytes;
}

/// An instruction's start is known only by decoding from a function's. So whole functions are taken,
/// until there are `reach` instructions on either side of the address, or no more code.
std::vector<CodeLine> code_near(const Debuggee& debuggee, uint64_t address, uint64_t reach) {
  constexpr uint64_t kLongestInstruction = 8;
  const Symbols& symbols = debuggee.symbols();
  const uint64_t distance = (reach + 1) * kLongestInstruction;
  std::vector<CodeLine> lines;
  for (isa::AddressRange range : symbols.program().object().executable_ranges()) {
    if (symbols.program().is_snippet()) range.end = std::min(range.end, symbols.program().snippet_end());
    if (address + distance < range.begin || address > range.end + distance) continue;
    const isa::Symbol* start = address > distance ? symbols.symbol_before(address - distance) : nullptr;
    if (start != nullptr) range.begin = std::max(range.begin, start->address);
    for (CodeLine& line : debuggee.disassemble({range.begin, std::min(range.end, address + distance)}))
      lines.push_back(std::move(line));
  }
  return lines;
}

Json instruction_entry(const Debuggee& debuggee, Places& places, const CodeLine& line) {
  std::vector<uint32_t> words(line.size / 4);
  debuggee.read(debuggee.view(debuggee.next_wave().value_or(WaveId{})), 0,
                {Space::global, debuggee.launch().module().to_guest(line.address)},
                std::as_writable_bytes(std::span(words)));
  Json entry{{"address", fmt::format("{:#x}", line.address)},
             {"instruction", line.text},
             {"instructionBytes", fmt::format("{:08x}", fmt::join(words, " "))}};
  const isa::Symbol* symbol = debuggee.symbols().symbol_before(line.address);
  if (symbol != nullptr && symbol->address == line.address) entry["symbol"] = isa::demangled(symbol->name);
  places.add_line(entry, "location", debuggee.symbols().line_at(line.address));
  return entry;
}

}  // namespace

std::optional<std::string> memory_reference(const Places& places, const Location& location,
                                            const Focus& focus) {
  if (is_register(location.space)) return std::nullopt;
  if (location.space == Space::global) return fmt::format("{:#x}", location.address);
  return fmt::format("{}:{}:{}:{:#x}", kSpaceNames[static_cast<size_t>(location.space)],
                     places.thread_of(focus.wave), focus.lane.value_or(0), location.address);
}

Json read_memory(const Session& session, const Places& places, const Json& arguments) {
  const MemoryPlace place = place_named(session, places, arguments);
  const uint64_t count = count_member(arguments, "count");
  if (count > kMaxBytesRead) throw Error("at most {} bytes can be read at once", kMaxBytesRead);
  const std::vector<std::byte> bytes = readable_bytes(session.debuggee(), place, count);
  return {{"address", fmt::format("{:#x}", place.address)},
          {"data", to_base64(bytes)},
          {"unreadableBytes", count - bytes.size()}};
}

Json write_memory(Session& session, const Places& places, const Json& arguments) {
  const MemoryPlace place = place_named(session, places, arguments);
  std::vector<std::byte> bytes = from_base64(text_member(arguments, "data"));
  if (flag_member(arguments, "allowPartial"))
    bytes.resize(readable_bytes(session.debuggee(), place, bytes.size()).size());
  if (!bytes.empty()) session.write(place.location, bytes, place.focus);
  return {{"bytesWritten", bytes.size()}};
}

Json disassembly(const Debuggee& debuggee, Places& places, const Json& arguments) {
  const emu::Module& module = debuggee.launch().module();
  uint64_t address =
      parse_unsigned(text_member(arguments, "memoryReference")) + number_member(arguments, "offset", 0);
  if (module.holds(address)) address = module.to_object(address);
  const int64_t shift = number_member(arguments, "instructionOffset", 0);
  const uint64_t distance = shift < 0 ? -static_cast<uint64_t>(shift) : shift;
  const uint64_t count = count_member(arguments, "instructionCount");
  if (std::max(count, distance) > kMaxInstructionsListed)
    throw Error("at most {} instructions can be listed or passed over at once", kMaxInstructionsListed);

  const std::vector<CodeLine> lines = code_near(debuggee, address, distance + count);
  const auto is_before = [&](const CodeLine& line) { return line.address + line.size <= address; };
  const size_t first = std::ranges::partition_point(lines, is_before) - lines.begin() + shift;
  // The client counts on getting as many as it asked for. VS Code hides those at this address.
  const Json outside{{"address", "-1"}, {"instruction", "(no code)"}, {"presentationHint", "invalid"}};
  Json list = Json::array();
  for (size_t index = first; index != first + count; ++index)
    list.push_back(index < lines.size() ? instruction_entry(debuggee, places, lines[index]) : outside);
  return {{"instructions", list}};
}

}  // namespace gcn::debug::dap
