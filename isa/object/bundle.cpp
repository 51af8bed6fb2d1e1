#include "isa/object/bundle.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "isa/object/compressed_bundle.hpp"
#include "isa/object/elf_file.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::isa {
namespace {

// The magic is followed by the number of entries, and then by each one's header and id.
constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";

struct EntryHeader {
  uint64_t offset;  // From the magic.
  uint64_t size;
  uint64_t id_length;
};

constexpr uint64_t kMaxEntries = 256;
constexpr uint64_t kMaxIdLength = 256;
constexpr uint64_t kMaxTableSize =
    kBundleMagic.size() + sizeof(uint64_t) + kMaxEntries * (sizeof(EntryHeader) + kMaxIdLength);

bool begins_with(std::span<const uint8_t> bytes, std::string_view magic) {
  return bytes.size() >= magic.size() && std::equal(magic.begin(), magic.end(), bytes.begin());
}

// "gfx906:xnack-" of "hipv4-amdgcn-amd-amdhsa--gfx906:xnack-". The triple's fourth part may be missing.
std::string target_in(std::string_view id) {
  for (const std::string_view triple_end : {"-amdhsa--", "-amdhsa-unknown-", "-amdhsa-"}) {
    if (const size_t at = id.find(triple_end); at != id.npos)
      return std::string(id.substr(at + triple_end.size()));
  }
  return std::string(id);
}

// Nothing if code for `target` does not run on the device. Of two that do, the lesser is the better.
std::optional<std::pair<bool, bool>> misfit(const std::string& target, const TargetId& device) try {
  const TargetId id = TargetId::parse(target);
  if (!id.runs_on(device)) return std::nullopt;
  return std::pair(id.features.xnack == FeatureSetting::on, id.is_generic());
} catch (const InputError&) {
  return std::nullopt;  // For a chip of another family.
}

size_t elf_size_at(const uint8_t* start) {
  const auto header = load_bytes<Elf64_Ehdr>(start);
  const auto within_limit = [](uint64_t offset, uint64_t size) {
    if (offset > kMaxImageSize || size > kMaxImageSize)
      throw InputError("damaged ELF file: it exceeds 1 GiB");
    return offset + size;
  };
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_AMDGPU)
    throw InputError("this ELF file is not for an AMD GCN GPU");
  uint64_t end =
      std::max({uint64_t{sizeof header}, within_limit(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)),
                within_limit(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr))});
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const auto section = load_bytes<Elf64_Shdr>(start + header.e_shoff + index * sizeof(Elf64_Shdr));
    if (section.sh_type != SHT_NOBITS) end = std::max(end, within_limit(section.sh_offset, section.sh_size));
  }
  return end;
}

}  // namespace

bool looks_like_bundle(std::span<const uint8_t> bytes) {
  return begins_with(bytes, kBundleMagic) || begins_with(bytes, CompressedBundle::kMagic);
}

size_t image_size_at(const void* start) {
  if (start == nullptr) throw InputError("the image is a null pointer");
  // strncmp reads no further than the first byte that differs.
  const auto is_at = [&](std::string_view magic) {
    return std::strncmp(static_cast<const char*>(start), magic.data(), magic.size()) == 0;
  };
  const auto* bytes = static_cast<const uint8_t*>(start);
  if (is_at(ELFMAG)) return elf_size_at(bytes);
  if (is_at(kBundleMagic) || is_at(CompressedBundle::kMagic)) return Bundle({bytes, kMaxBundleSize}).size();
  throw InputError("the image is neither a code object nor an offload bundle");
}

Bundle::Bundle(std::span<const uint8_t> bytes) : bytes_(bytes) {
  if (!looks_like_bundle(bytes)) throw InputError("not an offload bundle");
  if (begins_with(bytes, kBundleMagic)) {
    read_table(bytes, bytes.size());
    return;
  }
  const CompressedBundle compressed(bytes);
  read_table(compressed.unpack(0, std::min(compressed.plain_size(), kMaxTableSize)), compressed.plain_size());
}

void Bundle::read_table(std::span<const uint8_t> table, uint64_t plain_size) {
  require_sound_bundle(begins_with(table, kBundleMagic), "what it unpacks to is no bundle");
  size_t next = kBundleMagic.size();
  const auto take = [&](size_t count) {
    require_sound_bundle(count <= table.size() - next, "it ends within its table of contents");
    return table.data() + std::exchange(next, next + count);
  };
  const auto count = load_bytes<uint64_t>(take(sizeof(uint64_t)));
  require_sound_bundle(count <= kMaxEntries,
                       fmt::format("it has {} entries; the limit is {}", count, kMaxEntries));
  for (uint64_t index = 0; index < count; ++index) {
    const auto header = load_bytes<EntryHeader>(take(sizeof(EntryHeader)));
    require_sound_bundle(header.id_length <= kMaxIdLength, "the name of an entry is too long");
    const std::string_view id(reinterpret_cast<const char*>(take(header.id_length)), header.id_length);
    require_sound_bundle(std::ranges::all_of(id, [](char c) { return c > ' ' && c <= '~'; }),
                         "the name of an entry is not text");
    if (header.size == 0) continue;
    require_sound_bundle(header.offset <= plain_size && header.size <= plain_size - header.offset,
                         fmt::format("{} runs past the end", id));
    plain_end_ = std::max(plain_end_, header.offset + header.size);
    if (!id.starts_with("host-")) entries_.push_back({target_in(id), header.offset, header.size});
  }
  plain_end_ = std::max<uint64_t>(plain_end_, next);
}

std::vector<std::string> Bundle::targets() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const Entry& entry : entries_) names.push_back(entry.target);
  return names;
}

const Bundle::Entry* Bundle::best_entry_for(const TargetId& device) const {
  const Entry* best = nullptr;
  for (const Entry& entry : entries_) {
    const auto distance = misfit(entry.target, device);
    if (distance && (best == nullptr || distance < misfit(best->target, device))) best = &entry;
  }
  return best;
}

std::optional<std::vector<uint8_t>> Bundle::code_object_for(const Target& chip,
                                                            const TargetFeatures& features) const {
  const Entry* best = best_entry_for(TargetId(chip, features));
  if (best == nullptr) return std::nullopt;
  if (best->size > kMaxImageSize) {
    throw InputError(
        fmt::format("the code object for {} has {} bytes; the limit is 1 GiB", best->target, best->size));
  }
  if (!begins_with(bytes_, kBundleMagic)) return CompressedBundle(bytes_).unpack(best->offset, best->size);
  const auto object = bytes_.subspan(best->offset, best->size);
  return std::vector(object.begin(), object.end());
}

size_t Bundle::size() const {
  return begins_with(bytes_, kBundleMagic) ? plain_end_ : CompressedBundle(bytes_).size();
}

bool some_code_runs_on(std::span<const std::string> target_ids, const Target& chip) {
  return std::ranges::any_of(target_ids,
                             [&](const std::string& id) { return misfit(id, TargetId(chip)).has_value(); });
}

const Target* newest_target_among(std::span<const std::string> target_ids) {
  const std::span<const Target> chips = all_targets();
  const auto found = std::find_if(chips.rbegin(), chips.rend(),
                                  [&](const Target& chip) { return some_code_runs_on(target_ids, chip); });
  return found != chips.rend() ? &*found : nullptr;
}

}  // namespace gcn::isa
