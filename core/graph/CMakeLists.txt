graphwright_library(graph
  SOURCES bindings.cpp dim.cpp graph_builder.cpp model.cpp node.cpp polynomial.cpp statistics.cpp traversal.cpp unique_names.cpp
  USES gw_tensor)
