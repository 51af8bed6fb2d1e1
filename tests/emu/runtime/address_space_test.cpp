// Where buffers lie, and what kernels and tools make of buffers in unusual places.
#include <catch2/catch.hpp>
#include <deque>
#include <numeric>
#include <set>

#include "emu/check/checker.hpp"
#include "emu/launchfile/build.hpp"
#include "emu/runtime/launch.hpp"
#include "isa/support/error.hpp"

namespace gcn::test {
namespace {

using Catch::Contains;
using emu::AddressSpace;
using emu::Arena;
using emu::Buffer;
using emu::Permission;

constexpr uint64_t kGiB = uint64_t{1} << 30;

/// Work-item i adds 1 to dword i of what its argument points at. With a mask of 63, workgroups race.
constexpr std::string_view kIncrement = R"(
    s_load_dwordx4 s[8:11], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_lshl_add_u32 v1, s2, 6, v0
    v_and_b32 v1, s10, v1
    v_lshlrev_b32 v1, 2, v1
    global_load_dword v2, v1, s[8:9]
    s_waitcnt vmcnt(0)
    v_add_u32 v2, 1, v2
    global_store_dword v1, v2, s[8:9])";

class Incrementer {
 public:
  /// Enough for the code to be compiled.
  static constexpr uint32_t kItems = 64 * 1024;
  static constexpr uint64_t kBytes = 4 * kItems;

  std::unique_ptr<emu::Launch> prepare(uint64_t address, uint32_t mask = UINT32_MAX) const {
    return std::make_unique<emu::Launch>(
        module_, module_.program().kernel(), emu::LaunchShape{.global = {kItems, 1, 1}},
        std::vector{emu::Argument::of_number(address), emu::Argument::of_number(uint64_t{mask})});
  }
  emu::LaunchResult run(uint64_t address, bool checked = false, uint32_t mask = UINT32_MAX) const {
    check::Checker checker;
    std::vector<emu::Tool*> tools;
    if (checked) tools.push_back(&checker);
    return prepare(address, mask)->run(tools);
  }

  emu::Device device{*isa::find_target("gfx900"), {.threads = 1}};

 private:
  emu::Module module_{device, emu::build_source(kIncrement, "test.s", {.target = &device.target()}).program};
};

uint64_t sum_of(std::span<const std::byte> bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), uint64_t{0},
                         [](uint64_t sum, std::byte byte) { return sum + static_cast<uint8_t>(byte); });
}

TEST_CASE("a buffer's address depends only on the buffers before it") {
  AddressSpace one;
  AddressSpace other;
  for (int count = 0; count < 100; ++count) {
    other.map_at(other.find_room(64, Arena::runtime), nullptr, 64, "arguments");
    REQUIRE(one.map(nullptr, 100, "a") == other.map(nullptr, 100, "a"));
  }
}

TEST_CASE("100,000 buffers keep apart, are found, and leave room for a large one") {
  AddressSpace memory;
  std::vector<uint64_t> addresses(100'000);
  for (uint64_t& address : addresses) address = memory.map(nullptr, 1000, "small");
  CHECK(addresses[1] - addresses[0] >= 64 * kGiB);
  std::ranges::sort(addresses);
  const auto are_close = [](uint64_t a, uint64_t b) { return b - a < 512 * 1024; };
  CHECK(std::ranges::adjacent_find(addresses, are_close) == addresses.end());
  CHECK(std::ranges::all_of(addresses, [&](uint64_t address) {
    return memory.find(address + 996, 4)->address == address && memory.find(address + 997, 4) == nullptr &&
           memory.find(address - 1, 4) == nullptr;
  }));
  const uint64_t large = memory.map(nullptr, 100 * kGiB, "large");
  CHECK(memory.find(large + 99 * kGiB, kGiB)->name == "large");
}

TEST_CASE("a freed address is not soon reused, and ids never are") {
  AddressSpace memory;
  const uint64_t kept = memory.map(nullptr, 64, "kept");
  const uint64_t size = GENERATE(uint64_t{64}, kGiB / 8);
  std::set<uint64_t> addresses;
  std::set<emu::RegionId> ids;
  uint64_t least_distance = UINT64_MAX;
  for (int count = 0; count < 5000; ++count) {
    const uint64_t address = memory.map(nullptr, size, "brief");
    addresses.insert(address);
    ids.insert(memory.region_at(address)->id);
    least_distance = std::min(least_distance, address - kept);
    memory.unmap(address);
  }
  CHECK(addresses.size() == 5000);
  CHECK(ids.size() == 5000);
  CHECK(least_distance >= 64 * kGiB);
}

TEST_CASE("a region cannot be put over another, over scratch, or outside the device's addresses") {
  AddressSpace memory;
  memory.map_at(0x5001, nullptr, 15, "first");
  memory.map_at(0x5010, nullptr, 1, "adjacent");
  CHECK(memory.region_at(0x500f)->name == "first");
  CHECK(memory.region_at(0x5010)->name == "adjacent");
  CHECK_THROWS_WITH(memory.map_at(0x5000, nullptr, 2, "x"), Contains("would overlap first (15 bytes)"));
  CHECK_THROWS_WITH(memory.map_at(AddressSpace::kScratchAddress - 1, nullptr, 2, "x"), Contains("scratch"));
  CHECK_THROWS_AS(memory.map_at(0, nullptr, 2, "x"), InputError);
  CHECK_THROWS_AS(memory.map_at(UINT64_MAX, nullptr, 2, "x"), InputError);
  CHECK_THROWS_AS(memory.find_room(AddressSpace::kMaxRegionBytes + 1), InputError);
}

TEST_CASE("the host can follow the address of a host-visible buffer, on each of several devices") {
  std::deque<Incrementer> kernels(2);
  std::deque<Buffer> buffers;
  for (Incrementer& kernel : kernels) {
    const Buffer& buffer = buffers.emplace_back(kernel.device, Incrementer::kBytes, "pinned",
                                                Permission::read_write, Arena::host_visible);
    CHECK(Buffer::At::host_address_of(buffer.bytes().data()).address == buffer.address());
    CHECK(kernel.run(buffer.address()).status == emu::Status::ok);
  }
  for (const Buffer& buffer : buffers) CHECK(sum_of(buffer.bytes()) == Incrementer::kItems);
}

TEST_CASE("there can be more host-visible buffers than Linux has mappings") {
  Incrementer kernel;
  std::deque<Buffer> buffers;
  for (int count = 0; count < 70'000; ++count)
    buffers.emplace_back(kernel.device, 16, "pinned", Permission::read_write, Arena::host_visible);
  CHECK(kernel.device.buffer_at(buffers.back().address() + 15) == &buffers.back());
}

TEST_CASE("a kernel reaches exactly the host memory that is registered") {
  const bool checked = GENERATE(false, true);
  const size_t skipped = GENERATE(4, 7);
  Incrementer kernel;
  std::vector<std::byte> host(Incrementer::kBytes + 64);
  const std::span<std::byte> part = std::span(host).subspan(skipped, Incrementer::kBytes);
  const Buffer::At place = Buffer::At::host_address_of(part.data());
  CHECK(kernel.run(place.address, checked).status == emu::Status::fault);

  const Buffer neighbour(kernel.device, Buffer::At::host_address_of(host.data()), std::span(host).first(2),
                         "n");
  const Buffer buffer(kernel.device, place, part, "registered");
  CHECK(kernel.run(place.address, checked).status == emu::Status::ok);
  CHECK(sum_of(part) == Incrementer::kItems);
  CHECK(kernel.run(place.address - 1, checked).status == emu::Status::fault);
  CHECK(kernel.run(place.address + 1, checked).status == emu::Status::fault);
  CHECK(sum_of(host) == sum_of(part));
  if (checked)
    CHECK(kernel.run(place.address, true, 63).findings.at(0).kind == emu::FindingKind::global_race);
}

TEST_CASE("adjacent buffers that begin anywhere are checked apart") {
  Incrementer kernel;
  constexpr uint64_t kStart = 0x5555'0000'1014;
  constexpr uint64_t kFirstBytes = 40;
  Buffer first(kernel.device, Buffer::At{kStart}, kFirstBytes, "the first");
  Buffer second(kernel.device, Buffer::At{kStart + kFirstBytes}, Incrementer::kBytes, "the second");
  first.mark_initialised(0, first.size());
  CHECK_THAT(kernel.run(kStart, true).findings.at(0).message, Contains("byte 0 of the second"));
  second.mark_initialised(0, second.size());
  CHECK(kernel.run(kStart, true).findings.empty());
  CHECK(sum_of(first.bytes()) + sum_of(second.bytes()) == 2 * Incrementer::kItems);
}

TEST_CASE("a kernel runs across the 4 GiB mark of a buffer") {
  const bool checked = GENERATE(false, true);
  Incrementer kernel;
  Buffer buffer(kernel.device, 4 * kGiB + Incrementer::kBytes, "large");
  buffer.mark_initialised(0, buffer.size());
  const uint64_t offset = 4 * kGiB - Incrementer::kBytes / 2 - 20;
  CHECK(kernel.run(buffer.address() + offset, checked).status == emu::Status::ok);
  CHECK(sum_of(buffer.part(offset, Incrementer::kBytes)) == Incrementer::kItems);
  CHECK(sum_of(buffer.part(0, Incrementer::kBytes)) == 0);
  if (checked) {
    CHECK_THAT(kernel.run(buffer.address() + 4 * kGiB, true, 63).findings.at(0).message,
               Contains("byte 4294967296 of large"));
  }
}

TEST_CASE("buffers come and go while a launch is paused, and a use after free is named") {
  Incrementer kernel;
  check::Checker checker;
  std::vector<emu::Tool*> tools;
  if (GENERATE(false, true)) tools.push_back(&checker);
  auto buffer = std::make_unique<Buffer>(kernel.device, Incrementer::kBytes, "the victim");
  buffer->mark_initialised(0, buffer->size());
  const std::unique_ptr<emu::Launch> launch = kernel.prepare(buffer->address());
  const std::unique_ptr<emu::Execution> execution = launch->start(tools);
  REQUIRE(execution->run_until(3000) == emu::Outcome::paused);
  const Buffer newcomer(kernel.device, 64, "the newcomer");
  REQUIRE(execution->run_until(6000) == emu::Outcome::paused);
  buffer.reset();
  const Buffer successor(kernel.device, Incrementer::kBytes, "the successor");
  REQUIRE(execution->run() == emu::Outcome::faulted);
  const emu::Finding finding = launch->finish(*execution).findings.back();
  CHECK(finding.kind == emu::FindingKind::use_after_free);
  CHECK_THAT(finding.message,
             Contains("is a use after free, at offset") && Contains("of the victim (262144 bytes)"));
}

}  // namespace
}  // namespace gcn::test
