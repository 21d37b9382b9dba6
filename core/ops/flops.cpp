#include "core/ops/flops.h"

#include <cmath>

#include "core/ops/call.h"

namespace gw {
namespace {

double numberOf(const Dim& dim) {
  return dim.number() ? static_cast<double>(*dim.number()) : std::nan("");
}

double countOf(const Facts& facts) {
  return numberOf(facts.shape ? product(*facts.shape) : Dim());
}

double sizeOf(const Facts& facts, std::int64_t axis) {
  const std::int64_t rank = facts.shape ? std::ssize(*facts.shape) : 0;
  return numberOf(axis >= -rank && axis < rank ? (*facts.shape)[normalizeAxis(axis, rank)] : Dim());
}

}  // namespace

double Workload::count(int input) const {
  return call.has(input) ? countOf(call.facts(input)) : std::nan("");
}

double Workload::size(int input, std::int64_t axis) const {
  return sizeOf(call.facts(input), axis);
}

double Workload::resultCount() const {
  return countOf(result);
}

double Workload::resultSize(std::int64_t axis) const {
  return sizeOf(result, axis);
}

double flops::none(const Workload& /*work*/) {
  return 0;
}

double flops::perInput(const Workload& work) {
  return work.count();
}

double flops::pool(const Workload& work) {
  const Ints* kernel = work.call.find<Ints>("kernel_shape");
  return kernel ? work.resultCount() * numberOf(product(toDims(*kernel))) : work.count();
}

double flops::matrixProduct(const Workload& work) {
  return 2 * work.resultCount() * work.size(0, -1);
}

}  // namespace gw
