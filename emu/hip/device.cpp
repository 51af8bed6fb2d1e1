#include "emu/hip/device.hpp"

#include <algorithm>

#include "emu/hip/module.hpp"

namespace gcn::hip {

emu::Device& device() {
  static emu::Device& made = host::Runtime::get().device(target_for_fat_binaries());
  return made;
}

void check_device(int number) {
  require(number == 0, Status::InvalidDevice, "there is only device 0, not {}", number);
}

std::atomic<Status>& device_fault() {
  static std::atomic<Status> status = Status::Success;
  return status;
}

void throw_device_fault() {
  if (device_fault() != Status::Success) throw Error{device_fault()};
}

void wait_for(const host::Commands& commands) {
  scheduler().wait(commands);
  throw_device_fault();
  const auto has_failed = [](const host::CommandPointer& each) {
    return each->failure() != host::Failure::none;
  };
  if (std::ranges::any_of(commands, has_failed)) throw Error{Status::Unknown};
}

void wait_for_device() {
  scheduler().wait_for_all();
  throw_device_fault();
}

}  // namespace gcn::hip
