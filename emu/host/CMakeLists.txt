find_package(cereal REQUIRED)

# Apart from the rest, since the C++ library needs no more.
gcn_layer(gcn_toolset SOURCES toolset.cpp PUBLIC gcn_check gcn_launchfile)

gcn_layer(gcn_host
  SOURCES callback_thread.cpp collector.cpp launcher.cpp monitor.cpp outputs.cpp publisher.cpp results.cpp runtime.cpp
          saved_launch.cpp scheduler.cpp settings.cpp shared_outputs.cpp stream.cpp
  PUBLIC gcn_command gcn_debug_terminal gcn_profile gcn_toolset
  PRIVATE cereal::cereal gcn_debug_dap Threads::Threads)
target_compile_definitions(gcn_host PRIVATE GCN_VERSION="${PROJECT_VERSION}")

# For a library that runs in another's program, and whose threads run until that ends: see runtime.cpp.
add_library(gcn_driver_options INTERFACE)
target_link_options(gcn_driver_options INTERFACE "LINKER:--no-undefined,-z,nodelete,-z,now,--wrap=__cxa_atexit")
