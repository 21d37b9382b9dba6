#include "core/train/server/mpi_calls.h"

#include <chrono>
#include <mpi.h>

namespace gw {
namespace {

std::chrono::duration<double> patience;

/// Blocking collectives would wait for ever on a machine that has stopped answering.
template <class Begin>
bool completes(const Begin& begin) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  MPI_Request request = MPI_REQUEST_NULL;
  if (begin(&request) != MPI_SUCCESS) return false;
  for (int isDone = 0; MPI_Test(&request, &isDone, MPI_STATUS_IGNORE) == MPI_SUCCESS;) {
    if (isDone != 0 || std::chrono::steady_clock::now() > deadline) return isDone != 0;
  }
  return false;
}

bool startMpi(int* rank, int* size, double patienceSeconds) {
  patience = std::chrono::duration<double>(patienceSeconds);
  int provided = 0;
  return MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided) == MPI_SUCCESS &&
         MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN) == MPI_SUCCESS &&
         MPI_Comm_rank(MPI_COMM_WORLD, rank) == MPI_SUCCESS &&
         MPI_Comm_size(MPI_COMM_WORLD, size) == MPI_SUCCESS;
}

bool sumOverRanks(float* numbers, int count) {
  return completes([=](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, numbers, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD, request);
  });
}

bool gatherSizes(int own, int* all) {
  return completes([&](MPI_Request* request) {
    return MPI_Iallgather(&own, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD, request);
  });
}

bool gatherBytes(const char* own, int size, char* all, const int* sizes, const int* offsets) {
  return completes([=](MPI_Request* request) {
    return MPI_Iallgatherv(own, size, MPI_BYTE, all, sizes, offsets, MPI_BYTE, MPI_COMM_WORLD, request);
  });
}

}  // namespace

const MpiCalls* gwMpiCalls() {
  static const MpiCalls kCalls{startMpi, sumOverRanks, gatherSizes, gatherBytes,
                               [] { return MPI_Finalize() == MPI_SUCCESS; }};
  return &kCalls;
}

}  // namespace gw
