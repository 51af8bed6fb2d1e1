gcn_layer(gcn_isa HOT
  SOURCES constants.cpp decode.cpp encode.cpp instruction_set.cpp names.cpp operand_width.cpp operation.cpp
          print.cpp print_packed.cpp register_use.cpp rules.cpp synopsis.cpp target.cpp target_id.cpp
          target_names.cpp variant.cpp
  PRIVATE gcn_support)
add_dependencies(gcn_isa gcn_isa_tables)
