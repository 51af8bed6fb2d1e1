// Stands in for libFuzzer: feeds each file of a directory to the target.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "tests/fuzz/targets.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    fmt::print(stderr, "{}\n", entry.path().string());
    std::ifstream file(entry.path(), std::ios::binary);
    gcn::fuzz::feed(std::string(std::istreambuf_iterator<char>(file), {}));
  }
}
