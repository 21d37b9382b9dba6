# libzip's own CMake files fail unless its command-line tools are installed too.
find_library(ZIP_LIBRARY zip REQUIRED)

graphwright_library(tensor
  SOURCES allocation_meter.cpp convert.cpp element_type.cpp npy.cpp npz.cpp strided.cpp summary.cpp tensor.cpp
  USES gw_base
  HIDES Eigen3::Eigen ${ZIP_LIBRARY})
