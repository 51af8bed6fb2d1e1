// Runs one program in each of the ways that gcnemu can execute it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "emu/launchfile/build.hpp"
#include "emu/runtime/tool.hpp"
#include "tests/support/scoped_variable.hpp"

namespace gcn::test {

inline const std::vector<std::string> kOneOfEachGeneration{"gfx600", "gfx701", "gfx803", "gfx900"};
inline const std::vector<std::string> kCdnaChips{"gfx908", "gfx90a", "gfx942", "gfx950"};

/// Values for GCN_JIT and GCN_SIMD.
struct Engine {
  std::string name;
  std::string jit;
  std::string simd;
};

/// The interpreter on each SIMD path that this CPU has, the portable one first, and the JIT on the others.
std::vector<Engine> all_engines();

/// Devices that are made while it lives use the engine.
struct UsingEngine {
  explicit UsingEngine(const Engine& engine) : jit("GCN_JIT", engine.jit), simd("GCN_SIMD", engine.simd) {}

  ScopedVariable jit;
  ScopedVariable simd;
};

using SharedProgram = std::shared_ptr<const emu::Program>;

/// OpenCL C if `name` ends in `.cl`. Throws std::runtime_error with the messages.
SharedProgram build_for(const std::string& target, const std::string& source, const std::string& name,
                        emu::BuildOptions options = {});

/// What one work-item reads: a ulong4.
struct ItemInput {
  uint64_t a = 0;
  uint64_t b = 0;
  uint64_t c = 0;
  uint64_t d = 0;
};

/// A kernel `(global const ulong4* inputs, global ulong* results)`, with a work-item for each input.
struct ItemKernel {
  SharedProgram program;
  std::string name;
  unsigned results_each = 1;
  unsigned group_size = 64;
  /// It also runs under --check on each engine, and must draw no finding.
  bool is_checked = false;
};

/// Throws std::runtime_error if the launch fails.
std::vector<uint64_t> run_items(const ItemKernel& kernel, const std::vector<ItemInput>& inputs,
                                const std::vector<emu::Tool*>& tools = {});

/// Throws std::runtime_error if a launch fails, or if two engines differ by a bit.
std::vector<uint64_t> run_on_every_engine(const ItemKernel& kernel, const std::vector<ItemInput>& inputs);

}  // namespace gcn::test
