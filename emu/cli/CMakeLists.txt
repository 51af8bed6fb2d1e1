gcn_layer(gcn_cli
  SOURCES golden.cpp
          launch_options.cpp
          launch_runner.cpp
          monitor.cpp
          run.cpp
          test.cpp
          trace.cpp
          value_view.cpp
  PUBLIC gcn_command gcn_session
  PRIVATE Threads::Threads)

add_executable(gcnemu main.cpp)
target_link_libraries(gcnemu PRIVATE gcn_cli)
