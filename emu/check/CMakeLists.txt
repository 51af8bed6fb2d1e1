gcn_layer(gcn_check HOT
          SOURCES access_history.cpp access_log.cpp alignment.cpp barriers.cpp buffers.cpp call_stack.cpp checker.cpp
                  comparison.cpp footprint.cpp hazards.cpp lane_scans.cpp launch_checker.cpp load_batch.cpp memory_flow.cpp memory_range.cpp
                  names.cpp options.cpp ordering.cpp padding.cpp
                  plain_access.cpp races.cpp register_range.cpp reporter.cpp shadow.cpp
                  site_facts.cpp source_facts.cpp stretch_check.cpp trial.cpp undefined_use.cpp value_flow.cpp waits.cpp
                  waivers.cpp
          PUBLIC gcn_runtime)
