# Each folder is one layer; docs/architecture.md shows how they depend on each other.
add_subdirectory(support)
add_subdirectory(gen)
add_subdirectory(codec)
add_subdirectory(reference)
add_subdirectory(object)
add_subdirectory(command)
