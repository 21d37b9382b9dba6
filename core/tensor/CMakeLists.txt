graphwright_library(tensor
  SOURCES convert.cpp element_type.cpp strided.cpp tensor.cpp
  USES gw_base
  HIDES Eigen3::Eigen)
