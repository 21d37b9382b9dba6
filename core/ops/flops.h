#pragma once

#include <cstdint>

namespace gw {

class Call;
struct Facts;

/// The sizes of a node's tensors. NaN stands for unknown here, since it spreads through a formula by itself.
struct Workload {
  const Call& call;
  const Facts& result;

  double count(int input = 0) const;
  double size(int input, std::int64_t axis) const;
  double resultCount() const;
  double resultSize(std::int64_t axis) const;
};

/// A multiply-add counts as two; moving data counts as none.
using FlopsRule = double (*)(const Workload&);

namespace flops {

double none(const Workload& work);
double perInput(const Workload& work);
double pool(const Workload& work);

template <int kEach>
double perResult(const Workload& work) {
  return kEach * work.resultCount();
}

template <int kWeight>
double convolution(const Workload& work) {
  return 2 * work.resultCount() * work.count(kWeight) / work.size(kWeight, 0);
}

double matrixProduct(const Workload& work);

}  // namespace flops
}  // namespace gw
