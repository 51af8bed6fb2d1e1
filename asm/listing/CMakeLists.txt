gcn_layer(gcn_listing
  SOURCES code_scan.cpp descriptor_text.cpp hex_text.cpp listing.cpp metadata_text.cpp outline.cpp part_writer.cpp
          references.cpp symbol_names.cpp version2_text.cpp
  PUBLIC gcn_isa gcn_support
  PRIVATE gcn_asm gcn_object)
