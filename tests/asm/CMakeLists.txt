gcn_test(asm_test
  SOURCES cases.cpp command_line_test.cpp compiler_output_test.cpp language_test.cpp limits_test.cpp objects.cpp
          older_code_test.cpp preprocessor_test.cpp
  LIBRARIES gcn_asm
  PROGRAMS gcnas gcndis gcnemu)
