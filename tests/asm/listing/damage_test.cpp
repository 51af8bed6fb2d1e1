#include <random>

#include "isa/object/elf_file.hpp"
#include "isa/support/error.hpp"
#include "tests/asm/listing/round_trip.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

Bytes oddities(as::OutputFormat format) {
  return assembled(read_text(source_path("tests/asm/listing/oddities.s")), format);
}

TEST_CASE("a damaged object is listed or refused, and never listed in part") {
  std::mt19937 random(7);
  unsigned refused = 0, listed = 0;
  for (const as::OutputFormat format : {as::OutputFormat::hsaco, as::OutputFormat::obj}) {
    const Bytes sound = oddities(format);
    for (int round = 0; round < 3000; ++round) {
      Bytes file = sound;
      for (unsigned count = 1 + random() % 6; count > 0; --count) file[random() % file.size()] = random();
      if (round % 20 == 0) file.resize(random() % file.size());
      size_t printed = 0;
      try {
        listing::disassemble_object(file, {}, [&](std::string_view text) { printed += text.size(); });
        ++listed;
      } catch (const InputError& error) {
        if (printed != 0) FAIL(error.what());
        ++refused;
      }
    }
  }
  CHECK(refused > 500);
  CHECK(listed > 500);
}

TEST_CASE("metadata that is damaged is refused, and metadata outside the schema is data") {
  Bytes file = oddities(as::OutputFormat::hsaco);
  const std::string_view key = "amdhsa.kernels";
  const size_t offset = std::search(file.begin(), file.end(), key.begin(), key.end()) - file.begin();
  file.at(offset) = 'A';
  const std::string text = object_listing(file);
  CHECK_THAT(text, Catch::Contains("@note") && !Catch::Contains(".amdgpu_metadata"));
  CHECK(isa::read_elf(assembled(text, as::OutputFormat::hsaco)).notes.at(0).content ==
        isa::read_elf(file).notes.at(0).content);
  file.at(offset - 1) = 0xc1;  // No MessagePack value starts with this.
  CHECK_THROWS_WITH(object_listing(file), "the metadata note is damaged");
}

}  // namespace
}  // namespace gcn::test
