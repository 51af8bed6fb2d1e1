gcn_test(isa_test
  SOURCES decode_test.cpp differences.cpp llvm_test.cpp messages_test.cpp round_trip_test.cpp statements.cpp
          verdicts.cpp
  LIBRARIES gcn_isa gcn_support
  PROGRAMS gcnas gcn_isa_reference)
