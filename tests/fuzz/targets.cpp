// libFuzzer's entry points. GCN_FUZZ names the target.
#include "tests/fuzz/targets.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <map>
#include <new>

#include "isa/support/error.hpp"

namespace gcn::fuzz {
namespace {

constexpr size_t kLargestAllocation = size_t{32} << 20;

std::map<std::string, Target>& targets() {
  static std::map<std::string, Target> by_name;
  return by_name;
}

Target chosen_target() {
  const char* const name = std::getenv("GCN_FUZZ");
  if (name != nullptr && targets().contains(name)) return targets().at(name);
  fmt::print(stderr, "Set GCN_FUZZ to one of these:\n");
  for (const auto& [known, target] : targets()) fmt::print("{}\n", known);
  std::fflush(stdout);
  std::_Exit(2);
}

}  // namespace

Registration::Registration(const char* name, Target target) { targets()[name] = target; }

void feed(std::string_view input) {
  static const Target target = chosen_target();
  try {
    target(input);
  } catch (const InputError&) {
    return;
  } catch (const std::bad_alloc&) {
    return;
  }
}

uint8_t take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const char byte = input.front();
  input.remove_prefix(1);
  return byte;
}

const isa::Target& take_chip(std::string_view& input) {
  return isa::all_targets()[take_byte(input) % isa::all_targets().size()];
}

std::vector<uint32_t> words_of(std::string_view input) {
  std::vector<uint32_t> words(input.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), input.data(), words.size() * sizeof(uint32_t));
  return words;
}

}  // namespace gcn::fuzz

// ASan's own operator new ends the process when memory is short. The programs see std::bad_alloc.
void* operator new(size_t size) {
  void* memory = size <= gcn::fuzz::kLargestAllocation ? std::malloc(size) : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(size_t size, const std::nothrow_t&) noexcept { return std::malloc(size); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=32:quarantine_size_mb=32";
}

// Inputs name files to include and to load. They may reach only those in the working directory.
int __wrap_open(const char* path, int flags, mode_t mode) {
  if (std::strchr(path, '/') == nullptr) return openat(AT_FDCWD, path, flags, mode);
  errno = ENOENT;
  return -1;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  gcn::fuzz::feed({reinterpret_cast<const char*>(data), size});
  return 0;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
