#include "emu/runtime/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "isa/codec/codec.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

/// Compilers widen scalar loads of constants, counting on memory that goes on to the end of a line.
constexpr uint64_t kImagePadding = 64;

uint64_t writable_begin_of(const isa::CodeObject& object) {
  uint64_t begin = UINT64_MAX;
  for (const isa::AddressRange& range : object.writable_ranges()) begin = std::min(begin, range.begin);
  return begin;
}

std::string_view label_at(const isa::CodeObject& object, uint64_t address) {
  const std::vector<isa::Symbol>& symbols = object.symbols();
  const auto found = std::partition_point(
      symbols.begin(), symbols.end(), [&](const isa::Symbol& symbol) { return symbol.address < address; });
  return found != symbols.end() && found->address == address ? std::string_view(found->name) : "";
}

std::vector<const isa::Kernel*> kernels_of_kind(const isa::CodeObject& object, std::string_view kind) {
  std::vector<const isa::Kernel*> kernels;
  for (const isa::Kernel& kernel : object.kernels()) {
    if (kernel.metadata && kernel.metadata->kind == kind) kernels.push_back(&kernel);
  }
  return kernels;
}

}  // namespace

Module::Module(Device& device, std::shared_ptr<const Program> program, std::optional<uint64_t> address)
    : device_(device), program_(std::move(program)) {
  const isa::CodeObject& object = program_->object();
  if (!object.target_id().runs_on(isa::TargetId(device.target()))) {
    throw InputError(fmt::format("{} was built for {}, and cannot run on {}", program_->name(),
                                 object.target().name, device.target().name));
  }
  image_.resize(round_up(object.image_size(), kImagePadding));
  base_ = address ? *address : device.memory().find_room(image_.size(), Arena::runtime);
  device.memory().map_at(base_, reinterpret_cast<std::byte*>(image_.data()), image_.size(),
                         "the code and constants of " + program_->name(), Permission::code,
                         writable_begin_of(object));
  try {
    const std::vector<uint8_t> loaded = object.load(base_);
    std::copy(loaded.begin(), loaded.end(), image_.begin());
  } catch (...) {
    device.memory().unmap(base_);
    throw;
  }
}

Module::~Module() { device_.memory().unmap(base_); }

std::vector<const isa::Kernel*> Module::take_init_kernels() const {
  if (std::exchange(is_initialised_, true)) return {};
  return kernels_of_kind(program_->object(), "init");
}

std::vector<const isa::Kernel*> Module::take_fini_kernels() const {
  if (!std::exchange(is_initialised_, false)) return {};
  return kernels_of_kind(program_->object(), "fini");
}

std::span<std::byte> Module::image() const {
  return {device_.memory().region_at(base_)->bytes, image_.size()};
}

HostUse Module::host_use_of(const isa::Kernel& kernel) const {
  const auto [entry, is_new] = host_uses_.try_emplace(kernel.entry);
  if (is_new) entry->second = find_host_use(*this, kernel);
  return entry->second;
}

const Module* Module::twin() const {
  if (!twin_ && program_->twin()) twin_ = std::make_unique<Module>(device_, program_->twin());
  return twin_.get();
}

void Module::copy_variables_from(const Module& other) const {
  const auto bytes_of = [](const Module& module, const isa::Symbol& symbol) {
    const uint64_t address = module.to_guest(symbol.address);
    const Region* region = module.device().memory().find(address, symbol.size);
    return region != nullptr && region->allows_store_at(address) ? region->host(address) : nullptr;
  };
  for (const isa::Symbol& own : program_->object().symbols()) {
    std::byte* to = own.kind == isa::Symbol::Kind::object ? bytes_of(*this, own) : nullptr;
    if (to == nullptr) continue;
    const std::vector<isa::Symbol>& others = other.program().object().symbols();
    const auto namesake = std::ranges::find(others, own.name, &isa::Symbol::name);
    if (namesake == others.end() || namesake->size != own.size) continue;
    if (const std::byte* from = bytes_of(other, *namesake)) std::copy_n(from, own.size, to);
  }
}

const isa::LineRow* Module::line_at(uint64_t guest_address) const {
  return holds(guest_address) ? program_->lines().users_row_at(to_object(guest_address)) : nullptr;
}

isa::Authorship Module::authorship_at(uint64_t guest_address) const {
  const isa::LineRow* row = line_at(guest_address);
  return row != nullptr ? program_->lines().files()[row->file].authorship : isa::Authorship::unknown;
}

std::optional<isa::Instruction> Module::instruction_at(uint64_t guest_address) const {
  if (!holds(guest_address)) return std::nullopt;
  const uint64_t offset = to_object(guest_address);
  std::array<uint32_t, 2> words{};
  const size_t count = std::min(words.size(), (image_.size() - offset) / sizeof(uint32_t));
  std::memcpy(words.data(), &image_[offset], count * sizeof(uint32_t));
  return isa::decode(device_.target(), std::span(words).first(count));
}

std::string Module::disassemble(uint64_t guest_address) const {
  if (!holds(guest_address) || !holds(guest_address + sizeof(uint32_t) - 1)) return {};
  const uint64_t offset = to_object(guest_address);
  const std::optional<isa::Instruction> instruction = instruction_at(guest_address);
  if (!instruction) return fmt::format(".long {:#010x}", load_bytes<uint32_t>(&image_[offset]));
  std::string text;
  isa::print(device_.target(), *instruction, text,
             {.branch_target = label_at(program_->object(), isa::branch_target(*instruction, offset))});
  return program_->object().register_names().at(offset).apply_to(text);
}

}  // namespace gcn::emu
