gcn_layer(gcn_exec HOT
  SOURCES code_cache.cpp compute_unit.cpp deadlock.cpp dispatch.cpp execution.cpp forecast.cpp lane_names.cpp
          group_starter.cpp occupancy.cpp parallel_run.cpp
          predecoder.cpp guarded_blocks.cpp guarded_code.cpp guarded_gates.cpp guarded_loop.cpp
          short_groups.cpp team_run.cpp threads.cpp wave_runner.cpp worker.cpp
  PUBLIC gcn_state
  PRIVATE gcn_jit gcn_semantics Threads::Threads)
