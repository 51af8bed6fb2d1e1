find_package(Catch2 REQUIRED)
add_subdirectory(emu/compile)
add_subdirectory(support)
