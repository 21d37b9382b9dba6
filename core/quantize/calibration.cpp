#include "core/quantize/calibration.h"

#include <Eigen/Core>

#include "core/base/text.h"
#include "core/ops/call.h"
#include "core/quantize/histogram.h"
#include "core/run/executor.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

class TensorWatch {
 public:
  explicit TensorWatch(std::optional<std::int64_t> channelAxis) : channelAxis_(channelAxis) {}

  void add(const Tensor& tensor) {
    histogram.add(tensor.values<float>());
    if (!channelAxis_ || tensor.count() == 0) return;
    const auto [outer, channels, inner] =
        splitAt(tensor.shape(), normalizeAxis(*channelAxis_, tensor.rank()));
    ranges.resize(channels);
    sums_.resize(channels);
    for (std::int64_t row = 0; row < outer * channels; ++row) {
      const Eigen::Map<const Eigen::ArrayXf> values(tensor.values<float>().data() + row * inner, inner);
      ValueRange& range = ranges[row % channels];
      range = {std::min<double>(range.low, values.minCoeff()),
               std::max<double>(range.high, values.maxCoeff())};
      sums_[row % channels] += values.sum();
    }
    countPerChannel_ += static_cast<double>(outer * inner);
  }

  std::vector<double> channelMeans() const {
    std::vector<double> means = sums_;
    for (double& mean : means) mean = std::isfinite(mean) ? roundToDigits(mean / countPerChannel_, 4) : 0;
    return means;
  }

  StreamingHistogram histogram;
  std::vector<ValueRange> ranges;

 private:
  std::optional<std::int64_t> channelAxis_;
  std::vector<double> sums_;
  double countPerChannel_ = 0;
};

TensorProfile profileOf(const Model& model, ValueId id, const TensorWatch& watch) {
  constexpr double kFloorOfHardSwish = -3;
  const Value& value = model.value(id);
  const auto isHardSwish = [&](Use use) { return model.node(use.node).is("HardSwish"); };
  const bool hasFloor = value.outputOf.empty() && std::ranges::all_of(value.uses, isHardSwish);
  TensorProfile profile = watch.histogram.profile(hasFloor ? kFloorOfHardSwish : -HUGE_VAL);
  profile.channelMeans = watch.channelMeans();
  // Clipping the highest scores would tie them.
  const auto isRanking = [&](Use use) {
    return model.node(use.node).is("Softmax") || model.node(use.node).is("LogSoftmax");
  };
  if (!value.outputOf.empty() || std::ranges::any_of(value.uses, isRanking))
    profile.chosen.high = std::max(profile.seen.high, 0.0);
  // Integer runtimes have a Softmax only for steps of 1/256.
  if (value.producer && model.node(value.producer).is("Softmax")) profile.chosen = {0, 255.0 / 256};
  return profile;
}

}  // namespace

Calibration calibrate(const Model& model, const FactTable& facts, const std::vector<ConvertibleLayer>& layers,
                      const SampleSet& samples, int threads, const Progress& progress) {
  std::map<ValueId, TensorWatch> watches;
  const auto watch = [&](ValueId id) {
    if (facts.of(id).type == ElementType::Float32 && !facts.of(id).constant && !watches.contains(id))
      watches.emplace(id, channelAxisOf(model, facts, id));
  };
  for (const ConvertibleLayer& layer : layers) {
    const Node& node = model.node(layer.node);
    for (const std::size_t input : operandsOf(node, facts)) watch(node.inputs[input]);
    std::ranges::for_each(layer.activation ? std::vector{layer.result} : node.outputs, watch);
  }
  for (const Port& port : model.graph().inputs) watch(port.value);
  for (const Port& port : model.graph().outputs) watch(port.value);

  const auto show = [&](ValueId id, const Tensor& tensor) {
    if (const auto found = watches.find(id); found != watches.end()) found->second.add(tensor);
  };
  RunOptions options{.threads = threads, .maxSubgraphRuns = RunOptions::kTrialSubgraphRuns};
  options.afterNode = [&](NodeId id, const std::vector<Tensor>& results, double /*seconds*/) {
    for (std::size_t index = 0; index < model.node(id).outputs.size(); ++index)
      show(model.node(id).outputs[index], results[index]);
  };
  Executor executor(model);
  const double share = 1 / static_cast<double>(samples.calibrating.size());
  for (double done = 0; const SampleSet::Batch& batch : samples.calibrating) {
    const NamedTensors inputs = samples.inputsOf(batch);
    for (const Port& port : model.graph().inputs) {
      const Value& input = model.value(port.value);
      show(port.value, inputs.contains(input.name) ? inputs.at(input.name) : input.weight->tensor);
    }
    options.progress = progress.slice(done, done + share);
    executor.runInPlace(inputs, options);
    progress.report(done += share);
  }

  Calibration calibration;
  for (const auto& [id, seen] : watches) {
    calibration.tensors[model.value(id).name] = profileOf(model, id, seen);
    if (!seen.ranges.empty()) calibration.channelRanges[model.value(id).name] = seen.ranges;
  }
  return calibration;
}

}  // namespace gw
