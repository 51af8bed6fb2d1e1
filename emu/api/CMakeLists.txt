# One shared library that holds the layers, so that a program which embeds it needs nothing else.
add_library(gcn SHARED gcn.cpp)
add_library(gcn::gcn ALIAS gcn)
target_sources(gcn PUBLIC FILE_SET HEADERS FILES gcn/gcn.hpp)
target_compile_features(gcn INTERFACE cxx_std_17)
target_link_libraries(gcn PRIVATE gcn_asm gcn_toolset)
target_link_options(gcn PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(gcn PROPERTIES VERSION ${PROJECT_VERSION}
                                     SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
