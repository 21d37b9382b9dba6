#include "core/tensor/summary.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

template <class Visit>
void forEachValue(const Tensor& tensor, const Progress& progress, const Visit& visit) {
  constexpr std::int64_t kPiece = 1 << 16;
  for (std::int64_t first = 0; first < tensor.count(); first += kPiece) {
    progress.report(static_cast<double>(first) / static_cast<double>(tensor.count()));
    for (const double value :
         toVector<double>(pieceOf(tensor, first, std::min(kPiece, tensor.count() - first))))
      visit(value);
  }
}

}  // namespace

Tensor pieceOf(const Tensor& tensor, std::int64_t first, std::int64_t count) {
  if (tensor.type() == ElementType::String) {
    const auto items = tensor.values<std::string>().subspan(first, count);
    return Tensor::list(std::vector(items.begin(), items.end()));
  }
  return Tensor::copyOf(
      tensor.type(), {count},
      tensor.bytes().substr(first * bitsOf(tensor.type()) / 8, byteCount(tensor.type(), {count})));
}

TensorSummary summarize(const Tensor& tensor, int bins, const Progress& progress) {
  if (!isNumeric(tensor.type()))
    failUnsupported("values of the type {} cannot be summarized", nameOf(tensor.type()));
  TensorSummary summary;
  TensorSummary::Spread spread{HUGE_VAL, -HUGE_VAL, 0, 0};
  forEachValue(tensor, progress.slice(0, 0.5), [&](double value) {
    if (value == 0) ++summary.zeros;
    if (!std::isfinite(value)) {
      ++summary.notFinite;
      summary.nans += std::isnan(value) ? 1 : 0;
      return;
    }
    spread.least = std::min(spread.least, value);
    spread.greatest = std::max(spread.greatest, value);
    spread.mean += value;
  });
  const auto finite = static_cast<double>(tensor.count() - summary.notFinite);
  if (finite == 0) return summary;
  spread.mean /= finite;
  summary.histogram.resize(spread.least == spread.greatest ? 1 : bins);
  // Halved, so that the width of a range such as that of all doubles is finite.
  const double halfRange = spread.greatest / 2 - spread.least / 2;
  forEachValue(tensor, progress.slice(0.5, 1), [&](double value) {
    if (!std::isfinite(value)) return;
    spread.deviation += (value - spread.mean) * (value - spread.mean);
    const double share = halfRange > 0 ? (value / 2 - spread.least / 2) / halfRange : 0;
    ++summary.histogram[std::min(static_cast<std::size_t>(share * bins), summary.histogram.size() - 1)];
  });
  spread.deviation = std::sqrt(spread.deviation / finite);
  summary.spread = spread;
  return summary;
}

}  // namespace gw
