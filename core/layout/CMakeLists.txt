graphwright_library(layout
  SOURCES correspondence.cpp drawing.cpp layering.cpp layout.cpp navigation.cpp ordering.cpp placement.cpp
  USES gw_ops)
