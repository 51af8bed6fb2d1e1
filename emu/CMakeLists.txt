# Each folder is one layer; docs/architecture.md shows how they depend on each other.
add_subdirectory(state)
add_subdirectory(semantics)
add_subdirectory(exec)
add_subdirectory(compile)
add_subdirectory(runtime)
add_subdirectory(check)
add_subdirectory(opencl)
add_subdirectory(cli)
