// What is known while OpenCL C is compiled, and that neither the metadata nor DWARF keeps.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emu/compile/marks.hpp"

namespace gcn::emu {

struct SourceText {
  /// As messages and the line table name it.
  std::string name;
  std::string text;
};

/// A `__local` variable, where the compiler put it in the workgroup's LDS.
struct LocalVariable {
  /// The kernel that declares it: another one, where kernels call each other.
  std::string function;
  /// A variable that the optimiser split gives pieces such as "pair.0" and "pair.1".
  std::string name;
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct KernelLocals {
  std::string kernel;
  /// By offset. Variables that were optimised away are absent.
  std::vector<LocalVariable> variables;
};

/// A load or store whose pointer type promises an alignment: `*(__global float16*)p` promises 64.
struct AlignmentPromise {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t alignment = 0;
  /// Of the whole access, in bytes.
  uint32_t size = 0;
  bool is_store = false;
  /// As OpenCL C spells it, such as "float16".
  std::string type;
};

struct SourcePosition {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;

  auto operator<=>(const SourcePosition&) const = default;
};

/// What a kernel's argument points to, where its type is a structure or a typedef.
struct NamedPointee {
  static constexpr char kValue = 'v';
  static constexpr char kPadding = 'p';
  /// In a union, or in an array of bytes.
  static constexpr char kEither = '?';

  /// As the metadata spells it, such as "real4*", and without typedefs, such as "float4*".
  std::string name;
  std::string base;
  /// One of the three for each byte of a structure. Empty for a very large one.
  std::string layout;
};

struct ProgramFacts {
  /// The texts that were compiled from memory: the source itself, and embedded headers.
  std::vector<SourceText> sources;
  std::vector<KernelLocals> locals;
  std::vector<AlignmentPromise> promises;
  /// The string literals of a program that calls printf, in code objects of version 0.1.0.
  std::vector<std::string> literals;
  /// Where the source calls an atomic function. Some of those become plain loads and stores.
  std::vector<SourcePosition> atomics;
  /// Where it copies a structure to global memory.
  std::vector<SourcePosition> copies;
  std::vector<NamedPointee> pointees;

  /// Of a checked build: the code object with marks, and with facts of its own. Otherwise empty.
  std::vector<uint8_t> twin;
  /// The rest is for such a twin.
  bool is_twin = false;
  /// By address.
  std::vector<Mark> marks;
  std::vector<MarkedArray> arrays;

  /// The one that is an instruction at this address of the code object, or null.
  const Mark* mark_at(uint64_t address) const;
  const NamedPointee* find_pointee(std::string_view name) const;
  std::span<const LocalVariable> locals_of(std::string_view kernel) const;
  const SourceText* find_source(std::string_view name) const;
};

/// Facts travel behind the last byte of the ELF file, where other tools do not mind them, so that they
/// stay with the code through the cache, CL_PROGRAM_BINARIES and saved launches.
void attach_facts(std::vector<uint8_t>& object, const ProgramFacts& facts);
/// Empty facts for an object that was built elsewhere. Throws InputError if they are damaged.
ProgramFacts read_facts(std::span<const uint8_t> object);

}  // namespace gcn::emu
