# Compiler settings, and the functions that every folder declares its targets with.

option(GCN_WARNINGS_AS_ERRORS "Stop at the first compiler warning" OFF)
option(GCN_UNITY_BUILD "Compile each layer as few large files: a faster first build" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # The OpenCL driver is a shared library made of the layers.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${GCN_WARNINGS_AS_ERRORS})
set(CMAKE_UNITY_BUILD ${GCN_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# Debian 12's std::stable_sort calls a function that clang knows as deprecated.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
# Guest floats must round once per operation, and lane loops must stay free to vectorise.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
# Guest memory and registers are bytes that instructions view as any type.
add_compile_options(-fno-strict-aliasing)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

# gcn_layer(NAME [HOT] SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...])
# HOT layers hold the inner loops, and are optimised in every build type but Debug.
function(gcn_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC fmt::fmt ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_HOT)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O3>)
  endif()
endfunction()

# gcn_test(NAME SOURCES ... LIBRARIES ... [PROGRAMS targets that it starts...])
# A Catch2 program. Unoptimised, since tests take longer to compile than to run.
function(gcn_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;PROGRAMS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain ${arg_LIBRARIES})
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE GCN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                             GCN_BINARY_DIR="${PROJECT_BINARY_DIR}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  if(arg_PROGRAMS)
    add_dependencies(${name} ${arg_PROGRAMS})
  endif()
  add_test(NAME ${name} COMMAND ${name})
endfunction()
