// The bundles are clang-offload-bundler's. Each entry holds its own target's name, many times.
#include "isa/object/bundle.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <catch2/catch.hpp>

#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/process.hpp"

namespace gcn::isa {
namespace {

using Bytes = std::vector<uint8_t>;
using Names = std::vector<std::string>;

Bytes content_for(const std::string& target) {
  Bytes bytes;
  for (int copy = 0; copy < 20'000; ++copy) bytes.insert(bytes.end(), target.begin(), target.end());
  return bytes;
}

Bytes bundle_of(const Names& targets, bool is_compressed = false) {
  const TemporaryDirectory folder;
  Names command = {"clang-offload-bundler-19", "--type=o", "--output=" + (folder / "out").string(),
                   "--input=/dev/null"};
  std::string ids = "--targets=host-x86_64-unknown-linux";
  for (const std::string& target : targets) {
    write_file(folder / target, content_for(target));
    command.push_back("--input=" + (folder / target).string());
    ids += ",hipv4-amdgcn-amd-amdhsa--" + target;
  }
  command.push_back(ids);
  if (is_compressed) command.emplace_back("--compress");
  const ProcessResult result = run_process(command);
  INFO(result.err);
  REQUIRE(result.status == 0);
  return read_file(folder / "out");
}

// The header of each version, as LLVM's manual of the bundler gives it.
Bytes wrapped(uint16_t version, uint16_t method, const Bytes& packed, uint64_t plain_size) {
  Bytes bytes = {'C', 'C', 'O', 'B'};
  append_bytes(bytes, version);
  append_bytes(bytes, method);
  if (version == 2) append_bytes(bytes, static_cast<uint32_t>(24 + packed.size()));
  if (version == 3) append_bytes(bytes, uint64_t{32} + packed.size());
  if (version == 3) append_bytes(bytes, plain_size);
  if (version < 3) append_bytes(bytes, static_cast<uint32_t>(plain_size));
  append_bytes(bytes, uint64_t{0});
  bytes.insert(bytes.end(), packed.begin(), packed.end());
  return bytes;
}

Bytes deflated(const Bytes& plain) {
  uLongf size = compressBound(plain.size());
  Bytes packed(size);
  REQUIRE(compress(packed.data(), &size, plain.data(), plain.size()) == Z_OK);
  packed.resize(size);
  return packed;
}

const Names kTargets = {"gfx1030", "gfx803", "gfx906:xnack+", "gfx906:xnack-"};

std::vector<Bytes> every_form() {
  const Bytes plain = bundle_of(kTargets), clangs = bundle_of(kTargets, true);
  REQUIRE(load_bytes<uint32_t>(&clangs[4]) == 0x1'0002);  // Version 2, with zstd.
  const Bytes zstd(clangs.begin() + 24, clangs.end()), zlib = deflated(plain);
  std::vector<Bytes> forms = {plain, clangs};
  for (const uint16_t version : {1, 2, 3}) {
    forms.push_back(wrapped(version, 0, zlib, plain.size()));
    forms.push_back(wrapped(version, 1, zstd, plain.size()));
  }
  return forms;
}

TEST_CASE("a bundle gives its targets, its objects and its length, in every form") {
  for (Bytes bytes : every_form()) {
    const size_t size = bytes.size();
    bytes.resize(size + 100, 0xab);
    CHECK(looks_like_bundle(bytes));
    CHECK(image_size_at(bytes.data()) == size);
    const Bundle bundle(bytes);
    CHECK(bundle.targets() == kTargets);
    CHECK((bundle.code_object_for(*find_target("polaris10")) == content_for("gfx803")));
    CHECK((bundle.code_object_for(*find_target("gfx906")) == content_for("gfx906:xnack-")));
    CHECK_FALSE(bundle.code_object_for(*find_target("gfx900")));
  }
}

TEST_CASE("a bundle that is cut short is refused") {
  for (const Bytes& bytes : every_form()) {
    for (const size_t size : {size_t{5}, size_t{22}, size_t{40}, bytes.size() / 2, bytes.size() - 12}) {
      const Bytes part(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(size));
      CHECK_THROWS_AS(Bundle(part).code_object_for(*find_target("gfx906")), InputError);
    }
  }
}

TEST_CASE("a bundle's limits are named") {
  Bytes plain = bundle_of({"gfx803"});
  const Bytes zlib = deflated(plain);
  CHECK_THROWS_WITH(Bundle(wrapped(4, 0, zlib, 1)), Catch::Contains("versions 1 to 3"));
  CHECK_THROWS_WITH(Bundle(wrapped(3, 2, zlib, 1)), Catch::Contains("neither zlib nor zstd"));
  CHECK_THROWS_WITH(Bundle(wrapped(3, 0, zlib, uint64_t{1} << 40)), Catch::Contains("the limit is 16 GiB"));
  store_bytes(&plain[24], uint64_t{257});
  CHECK_THROWS_WITH(Bundle(plain), Catch::Contains("the limit is 256"));
  CHECK_THROWS_AS(image_size_at("s_endpgm"), InputError);
}

TEST_CASE("a chip's own code is preferred to generic code") {
  const Bytes bytes = bundle_of({"gfx9-generic", "gfx906"});
  CHECK((Bundle(bytes).code_object_for(*find_target("gfx906")) == content_for("gfx906")));
  CHECK((Bundle(bytes).code_object_for(*find_target("gfx900")) == content_for("gfx9-generic")));
}

TEST_CASE("the newest target is one that we know") {
  CHECK(newest_target_among(kTargets)->name == "gfx906");
  CHECK(newest_target_among(Names{"gfx900", "gfx9-4-generic"})->name == "gfx950");
  CHECK(newest_target_among(Names{"gfx1100", "amdgcnspirv"}) == nullptr);
}

TEST_CASE("a bare code object gives its length") {
  const ProcessResult object = run_process({"clang-19", "-x", "assembler", "-target", "amdgcn-amd-amdhsa",
                                            "-mcpu=gfx900", "-c", "/dev/null", "-o", "-"});
  REQUIRE(object.status == 0);
  CHECK(image_size_at((object.out + "and more").data()) == object.out.size());
}

}  // namespace
}  // namespace gcn::isa
