find_package(nlohmann_json REQUIRED)

gcn_test(check_test
         SOURCES case_file.cpp cases_test.cpp fast_path_test.cpp foresight_test.cpp lint_test.cpp options_test.cpp
                 race_model_test.cpp shadow_memory_test.cpp threads_test.cpp uneven_threads_test.cpp
         LIBRARIES gcn_check gcn_profile gcn_test_support nlohmann_json::nlohmann_json
         PROGRAMS gcnemu)
