#include "core/base/parallel.h"
#include "core/kernels/kernels.h"
#include "core/ops/windows/staging.h"

namespace gw {

using namespace staged;

namespace {

/// Sums the gradients of one group's filters over some images.
class FilterGradientSum {
 public:
  FilterGradientSum(const ConvolutionGeometry& geometry, const Staging& staging)
      : staging_(staging),
        groups_(geometry.groups),
        outputs_(geometry.y[1] / groups_),
        width_(inWholePackets(outputs_)),
        positions_(staging.outputPositions()),
        planeSize_(std::ssize(positions_)),
        // Small planes go several at a time, or reading and writing the sums would take longer than adding.
        imagesAtOnce_(std::clamp<std::int64_t>(256 / planeSize_, 1, geometry.x[0])),
        staged_(zeros(ElementType::Float32, {imagesAtOnce_, staging.size()})),
        byPosition_(zeros(ElementType::Float32, {imagesAtOnce_, planeSize_, width_})),
        sums_(Tensor::allocate(ElementType::Float32, {std::ssize(staging.taps()), width_})) {
    for (std::int64_t index = planeSize_; index < imagesAtOnce_ * planeSize_; ++index)
      positions_.push_back(positions_[index - planeSize_] + staging.size());
  }

  void run(const float* x, const float* dy, std::int64_t images, std::int64_t group,
           float* weightGradients) const {
    const std::int64_t taps = std::ssize(staging_.taps());
    std::ranges::fill(sums_.writable<float>(), 0.0F);
    for (std::int64_t first = 0; first < images; first += imagesAtOnce_) {
      const std::int64_t count = std::min(imagesAtOnce_, images - first);
      for (std::int64_t n = 0; n < count; ++n) {
        const std::int64_t part = (first + n) * groups_ + group;
        const float* planes = dy + part * outputs_ * planeSize_;
        staging_.stage(x + part * staging_.inputSize(), floatsOf(staged_) + n * staging_.size());
        kernels::gwTranspose(planes, planeSize_, outputs_, planeSize_,
                             floatsOf(byPosition_) + n * planeSize_ * width_, width_);
      }
      const kernels::FilterGradient work{
          floatsOf(staged_),     staging_.taps().data(), taps,  positions_.data(), count * planeSize_,
          floatsOf(byPosition_), floatsOf(sums_),        width_};
      kernels::gwAddFilterGradient(&work);
    }
    kernels::gwTranspose(floatsOf(sums_), width_, taps, outputs_, weightGradients + group * outputs_ * taps,
                         taps);
  }

 private:
  const Staging& staging_;
  std::int64_t groups_;
  std::int64_t outputs_;
  std::int64_t width_;
  Ints positions_;
  std::int64_t planeSize_;
  std::int64_t imagesAtOnce_;
  Tensor staged_;
  Tensor byPosition_;
  Tensor sums_;
};

/// The same where most gradients are zero, as they are before a max pool. It keeps the channels of each place
/// side by side, so that one gradient serves whole packets.
class SparseFilterGradientSum {
 public:
  static bool suits(const Staging& staging, std::span<const float> someGradients) {
    return staging.channels() >= kernels::kWidestPacket && staging.size() <= 1 << 24 &&
           4 * std::ranges::count(someGradients, 0.0F) >= 3 * std::ssize(someGradients);
  }

  SparseFilterGradientSum(const ConvolutionGeometry& geometry, const Staging& staging)
      : staging_(staging),
        groups_(geometry.groups),
        outputs_(geometry.y[1] / groups_),
        width_(inWholePackets(staging.channels())),
        taps_(staging.taps().begin(),
              staging.taps().begin() + std::ssize(staging.taps()) / staging.channels()),
        staged_(zeros(ElementType::Float32, {staging.size()})),
        byPlace_(zeros(ElementType::Float32, {staging.channelSize(), width_})),
        sums_(Tensor::allocate(ElementType::Float32, {outputs_, std::ssize(taps_), width_})) {
    for (std::int64_t& tap : taps_) tap *= width_;
    for (const std::int64_t position : staging.outputPositions())
      positions_.push_back(static_cast<std::int32_t>(position * width_));
  }

  void run(const float* x, const float* dy, std::int64_t images, std::int64_t group,
           float* weightGradients) const {
    const std::int64_t taps = std::ssize(taps_);
    const std::int64_t planeSize = std::ssize(positions_);
    const std::int64_t channels = staging_.channels();
    std::ranges::fill(sums_.writable<float>(), 0.0F);
    for (std::int64_t part = group; part < images * groups_; part += groups_) {
      staging_.stage(x + part * staging_.inputSize(), floatsOf(staged_));
      kernels::gwTranspose(floatsOf(staged_), staging_.channelSize(), channels, staging_.channelSize(),
                           floatsOf(byPlace_), width_);
      const kernels::SparseFilterGradient work{
          floatsOf(byPlace_), taps_.data(),    taps,
          positions_.data(),  planeSize,       dy + part * outputs_ * planeSize,
          outputs_,           floatsOf(sums_), width_};
      kernels::gwAddSparseFilterGradient(&work);
    }
    for (std::int64_t filter = 0; filter < outputs_; ++filter)
      kernels::gwTranspose(floatsOf(sums_) + filter * taps * width_, width_, taps, channels,
                           weightGradients + (group * outputs_ + filter) * channels * taps, taps);
  }

 private:
  const Staging& staging_;
  std::int64_t groups_;
  std::int64_t outputs_;
  std::int64_t width_;
  Ints taps_;
  std::vector<std::int32_t> positions_;
  Tensor staged_;
  Tensor byPlace_;
  Tensor sums_;
};

void sumOverImages(const ConvolutionGeometry& geometry, const Staging& staging, const float* x,
                   const float* dy, std::int64_t images, float* weightGradients, float* biasGradients) {
  const std::int64_t filters = geometry.y[1];
  const std::int64_t planeSize = splitAt(geometry.y, 1).inner;
  std::fill_n(biasGradients, filters, 0.0F);
  for (std::int64_t plane = 0; plane < images * filters; ++plane)
    biasGradients[plane % filters] += kernels::gwSum(dy + plane * planeSize, planeSize);
  const auto sumWith = [&](const auto& sum) {
    for (std::int64_t group = 0; group < geometry.groups; ++group)
      sum.run(x, dy, images, group, weightGradients);
  };
  if (SparseFilterGradientSum::suits(staging, {dy, dy + filters * planeSize}))
    return sumWith(SparseFilterGradientSum(geometry, staging));
  sumWith(FilterGradientSum(geometry, staging));
}

}  // namespace

void findFilterGradients(const ConvolutionGeometry& geometry, const float* x, const float* dy,
                         float* weightGradients, float* biasGradients, int threads) {
  const Staging staging(geometry);
  const std::int64_t images = geometry.x[0];
  const std::int64_t filters = geometry.y[1];
  const std::int64_t weights = filters * std::ssize(staging.taps());
  const std::int64_t parts = std::min<std::int64_t>(threads, images);
  const Tensor others = Tensor::allocate(ElementType::Float32, {parts - 1, weights + filters});
  const auto resultOf = [&](std::int64_t part) {
    return floatsOf(others) + (part - 1) * (weights + filters);
  };
  parallelFor(parts, threads, [&](std::int64_t part, std::int64_t) {
    const std::int64_t first = images * part / parts;
    sumOverImages(geometry, staging, x + first * (elementCount(geometry.x) / images),
                  dy + first * (elementCount(geometry.y) / images), images * (part + 1) / parts - first,
                  part == 0 ? weightGradients : resultOf(part),
                  part == 0 ? biasGradients : resultOf(part) + weights);
  });
  for (std::int64_t part = 1; part < parts; ++part) {
    using kernels::Binary;
    kernels::gwMapBinary(Binary::Add, weightGradients, 1, resultOf(part), 1, weightGradients, weights);
    kernels::gwMapBinary(Binary::Add, biasGradients, 1, resultOf(part) + weights, 1, biasGradients, filters);
  }
}

}  // namespace gw
