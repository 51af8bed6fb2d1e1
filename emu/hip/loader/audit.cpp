// `gcnemu exec` names this in LD_AUDIT. It makes the dynamic loader take our libamdhip64 wherever a program
// looks for AMD's, also through an RPATH or by a full path. Unlike LD_PRELOAD, it puts nothing into other
// programs' namespaces. It is loaded into every process, so it uses only the C library.
#include <dlfcn.h>
#include <link.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr const char* kLibrary = "libamdhip64.so";

/// 0 unless the file is libamdhip64.so.5, 6 or 7, perhaps with more numbers.
char version_in(const char* file) {
  const size_t length = std::strlen(kLibrary);
  if (std::strncmp(file, kLibrary, length) != 0 || file[length] != '.') return 0;
  return file[length + 1] >= '5' && file[length + 1] <= '7' &&
                 (file[length + 2] == '\0' || file[length + 2] == '.')
             ? file[length + 1]
             : '\0';
}

}  // namespace

[[gnu::visibility("default")]] unsigned la_version(unsigned /*of_loader*/) { return 1; }

[[gnu::visibility("default")]] char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned stage) {
  static char ours[PATH_MAX];
  static char version_in_use = 0;
  char version = version_in(basename(name));
  if (stage == LA_SER_ORIG && version == 0 && std::strcmp(basename(name), kLibrary) == 0) {
    // No number: that of the one in use, or of the file that the path leads to, or else the newest.
    version = version_in_use;
    if (version == 0 && realpath(name, ours) != nullptr) version = version_in(basename(ours));
    if (version == 0) version = '7';
  }
  Dl_info self;
  if (stage != LA_SER_ORIG || version == 0 || dladdr(ours, &self) == 0) return const_cast<char*>(name);
  version_in_use = version;
  const auto folder = static_cast<int>(basename(self.dli_fname) - self.dli_fname);
  std::snprintf(ours, sizeof ours, "%.*s%s.%c", folder, self.dli_fname, kLibrary, version);
  return ours;
}
