#include "core/train/server/parameter_updates.h"

#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/kernels/kernels.h"
#include "core/tensor/strided.h"
#include "core/train/server/threshold_encoding.h"

namespace gw {
namespace {

constexpr std::int64_t kPieceSize = 8192;

/// Keeps each weight aligned for the widest vectors.
std::int64_t roomFor(std::int64_t count) {
  return ceilDivide(count, 16) * 16;
}

}  // namespace

ParameterUpdates::ParameterUpdates(const TrainingTask& task, const ServerConfiguration& configuration,
                                   Transport& transport, Storage& storage)
    : task_(task),
      updater_(updaterNamed(task.settings.updater)),
      transport_(transport),
      threads_(configuration.threads) {
  const NamedTensors initial = task.initialWeights();
  for (const auto& [name, weight] : initial) storage.set("weights/" + name, weight);
  std::int64_t count = 0;
  for (const Trainable& trainable : task.trained) count += roomFor(initial.at(trainable.name).count());
  weights_ = zeros(ElementType::Float32, {count});
  const std::string owner(
      configuration.sharing == UpdateSharing::Threshold && transport.size() > 1 ? Storage::kOwnPrefix : "");
  if (!owner.empty()) {
    residual_ = storage.add(owner + "residual", {count});
    threshold_ = storage.add(owner + "threshold", {1}, kFirstThreshold);
  }
  std::int64_t place = 0;
  for (std::size_t index = 0; index < task.trained.size(); ++index) {
    const std::string& name = task.trained[index].name;
    const Tensor& given = initial.at(name);
    copyElements(given, 0, weights_, place, given.count());
    storage.set("weights/" + name,
                Tensor(given.type(), given.shape(), std::make_shared<Tensor>(weights_),
                       weights_.bytes().substr(place * sizeof(float), given.bytes().size())));
    std::vector<std::span<float>> moments(updater_.moments);
    for (std::size_t n = 0; n < moments.size(); ++n)
      moments[n] = storage.add(fmt::format("{}moment{}/{}", owner, n + 1, name), given.shape(),
                               static_cast<float>(updater_.firstMoment));
    for (std::int64_t first = 0; first < given.count(); first += kPieceSize) {
      float* own = weights_.writable<float>().data() + place + first;
      kernels::UpdateArrays arrays{nullptr,
                                   own,
                                   {},
                                   sharesUpdates() ? residual_.data() + place + first : own,
                                   std::min(kPieceSize, given.count() - first)};
      for (std::size_t n = 0; n < moments.size(); ++n) arrays.moments.at(n) = moments[n].data() + first;
      pieces_.push_back({index, first, place + first, arrays});
    }
    place += roomFor(given.count());
  }
}

void ParameterUpdates::forEachPiece(const std::function<void(std::size_t)>& work) const {
  const auto threads =
      static_cast<int>(std::min<std::int64_t>(threads_, weights_.count() / (4 * kPieceSize)));
  parallelFor(weights_.count(), threads, [&](std::int64_t first, std::int64_t end) {
    for (auto piece = std::ranges::lower_bound(pieces_, first, {}, &Piece::place);
         piece != pieces_.end() && piece->place < end; ++piece)
      work(piece - pieces_.begin());
  });
}

void ParameterUpdates::useSums() {
  if (sums_.count() == 0) sums_ = zeros(ElementType::Float32, weights_.shape());
  for (const Piece& piece : pieces_) gradients_.push_back(sums_.values<float>().data() + piece.place);
}

void ParameterUpdates::addGradients(const std::vector<std::span<const Tensor>>& parts, bool isOnlyCall) {
  const auto pieceOf = [](std::span<const Tensor> part, const Piece& piece) {
    return part[piece.weight].values<float>().data() + piece.first;
  };
  if (isOnlyCall && parts.size() == 1 && (transport_.size() == 1 || sharesUpdates())) {
    for (const Piece& piece : pieces_) gradients_.push_back(pieceOf(parts.front(), piece));
    return;
  }
  const bool isFirstCall = gradients_.empty();
  if (isFirstCall) useSums();
  forEachPiece([&](std::size_t index) {
    const Piece& piece = pieces_[index];
    float* sums = sums_.writable<float>().data() + piece.place;
    if (isFirstCall) std::copy_n(pieceOf(parts.front(), piece), piece.arrays.count, sums);
    for (std::size_t part = isFirstCall ? 1 : 0; part < parts.size(); ++part)
      kernels::gwMapBinary(kernels::Binary::Add, sums, 1, pieceOf(parts[part], piece), 1, sums,
                           piece.arrays.count);
  });
}

double ParameterUpdates::finishGradients() {
  // A short last batch may leave a worker without samples.
  if (gradients_.empty()) {
    useSums();
    std::ranges::fill(sums_.writable<float>(), 0.0F);
  }
  if (!sharesUpdates() && transport_.size() > 1) transport_.sum(sums_.writable<float>());
  std::vector<double> squares(pieces_.size());
  forEachPiece([&](std::size_t index) {
    squares[index] = kernels::gwDot(gradients_[index], gradients_[index], pieces_[index].arrays.count);
  });
  return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
}

std::vector<double> ParameterUpdates::apply(std::int64_t step, const StepRates& rates, double gradientNorm) {
  const kernels::UpdateFactors factors = updater_.factorsAt(step, rates, task_.settings, gradientNorm);
  std::vector<kernels::UpdateSquares> byPiece(pieces_.size());
  forEachPiece([&](std::size_t index) {
    kernels::UpdateArrays arrays = pieces_[index].arrays;
    arrays.gradients = gradients_[index];
    byPiece[index] = kernels::gwUpdate(&factors, &arrays);
  });
  if (sharesUpdates()) shareResidual(step);
  std::vector<kernels::UpdateSquares> byWeight(task_.trained.size());
  for (std::size_t index = 0; index < pieces_.size(); ++index) {
    byWeight[pieces_[index].weight].updates += byPiece[index].updates;
    byWeight[pieces_[index].weight].weights += byPiece[index].weights;
  }
  std::vector<double> sizes(byWeight.size());
  std::ranges::transform(byWeight, sizes.begin(), [](const kernels::UpdateSquares& squares) {
    return squares.updates == 0
               ? 0
               : std::sqrt(squares.updates / std::max(squares.weights, squares.updates * 1e-12));
  });
  return sizes;
}

/// Every worker applies the mean of all updates, its own included, in the order of the ranks.
void ParameterUpdates::shareResidual(std::int64_t step) {
  constexpr std::int64_t kClippingPeriod = 5;
  float& threshold = threshold_.front();
  const EncodedUpdate own = encodeUpdate(residual_, threshold);
  for (const std::string& update : transport_.exchange(own.bytes))
    applyUpdate(update, 1 / static_cast<float>(transport_.size()), weights_.writable<float>());
  // What has piled up far beyond the threshold would be stale by the time it was sent.
  if (step > 0 && step % kClippingPeriod == 0) {
    for (float& waiting : residual_) waiting = std::clamp(waiting, -5 * threshold, 5 * threshold);
  }
  threshold =
      adaptedThreshold(threshold, static_cast<double>(own.elements) / static_cast<double>(residual_.size()));
}

}  // namespace gw
