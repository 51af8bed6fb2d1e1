cmake_minimum_required(VERSION 3.25)
project(gcn VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Assembler, disassembler and emulator for AMD GCN GPUs (gfx6 to gfx950)")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the tests and the benchmark" ON)

include(GNUInstallDirs)
include(scripts/cmake/Targets.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

add_subdirectory(isa)
add_subdirectory(asm)
add_subdirectory(emu)
include(scripts/cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
