// All of a libamdhip64.so.N. It has the soname and the symbol versions, and needs the library that has the
// calls.
extern "C" void gcnemu_set_hip_version(int major);

[[gnu::constructor]] static void announce_version() { gcnemu_set_hip_version(GCN_HIP_MAJOR); }
