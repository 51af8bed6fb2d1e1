#include "emu/runtime/services/hostcalls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>

#include "emu/runtime/printf.hpp"
#include "emu/runtime/services/c_printf.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

/// An entry of a stack is the index of a packet, with a tag above the mask. 0 ends a stack.
struct HostcallQueue {
  uint64_t headers;
  uint64_t payloads;
  uint64_t doorbell;
  uint64_t free_stack;
  uint64_t ready_stack;
  uint64_t index_mask;
};

/// An HSA signal. Only if it has a mailbox does a wave raise an interrupt.
struct Doorbell {
  uint64_t kind;
  uint64_t value;
  uint64_t mailbox;
  uint64_t event;
};

struct PacketHeader {
  uint64_t next;
  LaneMask lanes;
  uint32_t service;
  uint32_t control;
};

enum HostcallService : uint32_t { kPrintfService = 2, kMemoryService = 3 };
constexpr uint32_t kPacketIsReady = 1;
constexpr uint64_t kPayloadBytes = uint64_t{kWaveSize} * 8 * sizeof(uint64_t);

constexpr uint64_t kDoorbellOffset = 64;
constexpr uint64_t kMailboxOffset = 128;
constexpr uint64_t header_offset(uint64_t index) { return 192 + index * sizeof(PacketHeader); }
constexpr uint64_t payload_offset(uint64_t packets, uint64_t index) {
  return round_up(header_offset(packets), kPayloadBytes) + index * kPayloadBytes;
}

/// A wave holds one at a time, and never finds the stack empty. Index 0 is not used.
uint64_t packets_for(const Dispatch& dispatch) {
  const Occupancy occupancy = occupancy_of(dispatch.target, dispatch.demand());
  const uint64_t groups =
      std::min(dispatch.total_groups(), uint64_t{dispatch.compute_units} * occupancy.workgroups_per_unit);
  return std::bit_ceil(groups * occupancy.waves_per_group + 1);
}

}  // namespace

struct Hostcalls::Saved {
  Messages messages;
  size_t text_length;
  size_t errors_length;
  DeviceHeap::State heap;
};

Hostcalls::Hostcalls(Device& device, const Dispatch& dispatch)
    : heap_(device.heap()),
      is_on_one_thread_(dispatch.threads == 1),
      packets_(packets_for(dispatch)),
      buffer_(device, payload_offset(packets_, packets_), "the hostcall buffer", Permission::read_write,
              Arena::runtime) {
  const uint64_t base = buffer_.address();
  store(0, HostcallQueue{.headers = base + header_offset(0),
                         .payloads = base + payload_offset(packets_, 0),
                         .doorbell = base + kDoorbellOffset,
                         .free_stack = 1,
                         .index_mask = packets_ - 1});
  store(kDoorbellOffset, Doorbell{.kind = 1, .mailbox = base + kMailboxOffset, .event = 1});
  for (uint64_t index = 1; index + 1 < packets_; ++index)
    store(header_offset(index), PacketHeader{.next = index + 1});
  buffer_.mark_initialised(0, buffer_.size());
}

template <class T>
void Hostcalls::store(uint64_t offset, const T& value) {
  if (before_store_) before_store_(buffer_.address() + offset, sizeof value);
  store_bytes(&buffer_.bytes()[offset], value);
}

std::optional<std::string> Hostcalls::on_interrupt(const Wave& wave) try {
  const std::scoped_lock lock(mutex_);
  constexpr size_t kReadyStack = offsetof(HostcallQueue, ready_stack);
  if (before_store_) before_store_(buffer_.address() + kReadyStack, sizeof(uint64_t));
  uint64_t entry = std::atomic_ref(*reinterpret_cast<uint64_t*>(&buffer_.bytes()[kReadyStack])).exchange(0);
  for (uint64_t served = 0; entry != 0; ++served) {
    if (served == packets_) throw InputError("the kernel has overwritten the hostcall buffer");
    const uint64_t index = entry & (packets_ - 1);
    entry = load_bytes<PacketHeader>(&buffer_.bytes()[header_offset(index)]).next;
    serve_packet(index, wave);
  }
  return std::nullopt;
} catch (const InputError& error) {
  return error.what();
}

void Hostcalls::serve_packet(uint64_t index, const Wave& wave) {
  const auto header = load_bytes<PacketHeader>(&buffer_.bytes()[header_offset(index)]);
  if (header.service != kPrintfService && header.service != kMemoryService) {
    throw InputError(
        fmt::format("the kernel asks the host for service {}; there are only printf ({}) and malloc ({})",
                    header.service, uint32_t{kPrintfService}, uint32_t{kMemoryService}));
  }
  for_each_lane(header.lanes, [&](unsigned lane) {
    const uint64_t offset = payload_offset(packets_, index) + lane * sizeof(Payload);
    const auto payload = load_bytes<Payload>(&buffer_.bytes()[offset]);
    store(offset, header.service == kPrintfService ? serve_printf(payload, wave) : serve_memory(payload));
  });
  std::atomic_thread_fence(std::memory_order_release);
  store(header_offset(index) + offsetof(PacketHeader, control), header.control & ~kPacketIsReady);
}

// The first word describes the piece. The answer is that word for the next piece, or printf's result.
uint64_t Hostcalls::serve_printf(const Payload& payload, const Wave& wave) {
  constexpr uint64_t kBegins = 1, kEnds = 2, kCountShift = 5, kIdShift = 8;
  const bool begins = (payload[0] & kBegins) != 0;
  const uint64_t id = begins ? ++messages_.last_id : payload[0] >> kIdShift;
  const auto message = begins ? messages_.unfinished.try_emplace(id).first : messages_.unfinished.find(id);
  if (message == messages_.unfinished.end())
    throw InputError("the kernel goes on with a printf that it has not begun");
  const uint64_t pending = messages_.unfinished_bytes + messages_.unfinished.size() * sizeof payload;
  if (pending + printed_.text.size() + printed_.errors.size() > kPrintfBufferBytes)
    throw InputError(
        fmt::format("the launch has printed more than the limit of {} GiB", kPrintfBufferBytes >> 30));

  const auto words = std::span(payload).subspan(1, payload[0] >> kCountShift & 7);
  message->second.insert(message->second.end(), words.begin(), words.end());
  messages_.unfinished_bytes += words.size_bytes();
  if ((payload[0] & kEnds) == 0) return id << kIdShift;
  const std::vector<uint64_t> whole = std::move(messages_.unfinished.extract(message).mapped());
  messages_.unfinished_bytes -= std::span(whole).size_bytes();
  return print(whole, wave);
}

uint64_t Hostcalls::print(std::span<const uint64_t> message, const Wave& wave) {
  PrintfWords words(std::as_bytes(message));
  const bool is_for_stderr = (words.take_number().value_or(0) & 1) != 0;
  const std::string_view format = words.take_string().value_or("");
  const std::string text = format_as_c(format, words);
  // HIP's __assert_fail prints this for each lane, and then traps.
  if (!format.starts_with("%s:%u: %s: Device-side assertion `%s' failed")) {
    (is_for_stderr ? printed_.errors : printed_.text) += text;
    return text.size();
  }
  FailedAssertion failure{.text = text};
  failure.file = words.take_string().value_or("");
  failure.line = static_cast<uint32_t>(words.take_number().value_or(0));
  words.take_string();  // The function.
  failure.condition = words.take_string().value_or("");
  messages_.assertions.try_emplace({wave.workgroup, wave.index}, std::move(failure));
  return text.size();
}

uint64_t Hostcalls::serve_memory(const Payload& payload) {
  const uint64_t address = payload[0], size = payload[1];
  if (!is_on_one_thread_) return 0;
  if (address == 0) return heap_.allocate(size, before_store_);
  if (heap_.release(address)) return 0;
  throw InputError(fmt::format(
      "the kernel frees {:#x}, which its malloc has not given, or which is freed already", address));
}

const FailedAssertion* Hostcalls::assertion_of(const Dim3& workgroup, uint32_t wave) const {
  const auto found = messages_.assertions.find({workgroup, wave});
  return found != messages_.assertions.end() ? &found->second : nullptr;
}

std::any Hostcalls::save() const {
  return Saved{messages_, printed_.text.size(), printed_.errors.size(), heap_.state()};
}

void Hostcalls::restore(const std::any& state) {
  const auto& saved = std::any_cast<const Saved&>(state);
  messages_ = saved.messages;
  printed_.text.resize(saved.text_length);
  printed_.errors.resize(saved.errors_length);
  heap_.restore(saved.heap);
}

}  // namespace gcn::emu
