// Debian's static asmjit refers to `stderr` in a way that cannot be linked into a shared library, such as the
// OpenCL driver. Only the file with these three functions does, and defining them keeps it out of the link.
// Include this in one source file.
#pragma once

#include <cstdio>
#include <cstdlib>

#include <asmjit/core.h>

ASMJIT_BEGIN_NAMESPACE

const char* DebugUtils::errorAsString(Error /*error*/) noexcept { return "asmjit error"; }

void DebugUtils::debugOutput(const char* text) noexcept { std::fputs(text, stderr); }

void DebugUtils::assertionFailed(const char* file, int line, const char* message) noexcept {
  std::fprintf(stderr, "%s:%d: %s\n", file, line, message);
  std::abort();
}

ASMJIT_END_NAMESPACE
