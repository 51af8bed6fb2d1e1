# Each folder is one layer; docs/architecture.md shows how they depend on each other.
add_subdirectory(sema)
