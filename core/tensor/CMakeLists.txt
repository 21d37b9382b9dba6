graphwright_library(tensor
  SOURCES allocation_meter.cpp convert.cpp element_type.cpp npy.cpp npz.cpp strided.cpp summary.cpp tensor.cpp
  USES gw_base
  HIDES Eigen3::Eigen)
