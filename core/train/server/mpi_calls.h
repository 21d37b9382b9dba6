#pragma once

#include <cstdint>

/// The collectives that training needs. They live in a library that is loaded only under mpirun, so that the
/// program runs where MPI is not installed.
namespace gw {

/// Each gives false if it failed or did not end within the patience.
struct MpiCalls {
  bool (*start)(int* rank, int* size, double patienceSeconds);
  bool (*sum)(float* numbers, int count);
  bool (*gatherSizes)(int own, int* all);
  bool (*gather)(const char* own, int size, char* all, const int* sizes, const int* offsets);
  bool (*finish)();
};

extern "C" const MpiCalls* gwMpiCalls();

}  // namespace gw
