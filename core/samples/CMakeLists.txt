graphwright_library(samples
  SOURCES samples.cpp
  USES gw_graph)
