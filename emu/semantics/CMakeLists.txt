# Each folder adds its library to this one.
add_library(gcn_semantics INTERFACE)
add_subdirectory(memory)
