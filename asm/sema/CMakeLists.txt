gcn_layer(gcn_sema HOT
  SOURCES attempt.cpp binder.cpp explain.cpp immediates.cpp matcher.cpp mnemonic.cpp modifiers.cpp numbers.cpp
          operands.cpp swizzle.cpp
  PUBLIC gcn_isa gcn_support)
