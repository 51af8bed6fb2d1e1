find_program(HIPCC hipcc REQUIRED)

# gcn_hip_program(NAME SOURCE TARGETS gfx... [OPTIONS ...]): built as a user would, with Debian's hipcc and HIP 5.
function(gcn_hip_program name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "TARGETS;OPTIONS")
  list(TRANSFORM arg_TARGETS PREPEND --offload-arch=)
  # hipcc would take /usr/bin/lld, which may be older than its own clang.
  add_custom_command(OUTPUT ${name}
                     COMMAND ${HIPCC} -B/usr/lib/llvm-15/bin -std=c++17 -gline-tables-only ${arg_TARGETS} ${source} ${arg_OPTIONS} -o ${name}
                     DEPENDS ${source} programs/test.hpp VERBATIM)
  target_sources(hip_programs PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()

# The same for CDNA, in a directory of that name. hipcc does not know gfx942, so clang 19 builds these.
# Debian's device libraries lack that chip's file too, but gfx940's serves.
find_program(CLANGXX_19 clang++-19 REQUIRED)
find_path(HIP_BITCODE hip.bc PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode REQUIRED)
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/cdna/bitcode)
file(GLOB libraries ${HIP_BITCODE}/*.bc)
file(COPY ${libraries} DESTINATION ${bitcode})
file(COPY_FILE ${HIP_BITCODE}/oclc_isa_version_940.bc ${bitcode}/oclc_isa_version_942.bc ONLY_IF_DIFFERENT)
function(gcn_hip_cdna_program name source)
  add_custom_command(OUTPUT cdna/${name}
                     COMMAND ${CLANGXX_19} -std=c++17 -O2 -gline-tables-only --rocm-path=/usr --rocm-device-lib-path=${bitcode}
                             --offload-arch=gfx90a --offload-arch=gfx942 ${source} ${ARGN} -o cdna/${name}
                     DEPENDS ${source} programs/test.hpp VERBATIM)
  target_sources(hip_programs PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cdna/${name})
endfunction()

add_custom_target(hip_programs)
set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
set(chips gfx803 gfx900 gfx906)
gcn_hip_program(basics ${programs}/basics.hip TARGETS ${chips} gfx1030)
gcn_hip_program(bugs ${programs}/bugs.hip TARGETS ${chips} OPTIONS -g)
gcn_hip_program(module.co ${programs}/module.hip TARGETS ${chips} OPTIONS --genco)
gcn_hip_program(api ${programs}/api.hip TARGETS ${chips} OPTIONS -fgpu-rdc)
gcn_hip_program(libraries ${programs}/libraries.hip TARGETS ${chips} gfx90a OPTIONS -lrocrand)
gcn_hip_program(sample ${PROJECT_SOURCE_DIR}/samples/hip/reverse.hip TARGETS gfx1030)
gcn_hip_cdna_program(basics ${programs}/basics.hip -lamdhip64)
gcn_hip_cdna_program(bugs ${programs}/bugs.hip -g -lamdhip64)
gcn_hip_cdna_program(module.co ${programs}/module.hip --cuda-device-only)
gcn_hip_cdna_program(api ${programs}/api.hip -lamdhip64)

gcn_test(hip_test SOURCES hip_test.cpp LIBRARIES gcn_support PROGRAMS gcnemu hip_programs)
target_compile_definitions(hip_test PRIVATE GCN_HIP_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
