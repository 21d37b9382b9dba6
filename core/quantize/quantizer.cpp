#include "core/quantize/quantizer.h"

#include <cmath>
#include <zlib.h>

#include "core/base/text.h"
#include "core/edit/names.h"
#include "core/edit/typed_text.h"
#include "core/graph/statistics.h"
#include "core/graph/traversal.h"
#include "core/quantize/equalization.h"
#include "core/quantize/judge.h"

namespace gw {
namespace {

using LayerNames = std::set<std::string>;

class Student {
 public:
  Student(const Convertible& model, const SampleSet& samples, int threads, const Progress& progress)
      : model_(model),
        samples_(samples),
        threads_(threads),
        progress_(progress),
        judge_(model.raised.model, samples, model.settings.images, threads, progress.slice(0, 0.05)) {}

  QuantizationStudy run() {
    const StudySettings& settings = model_.settings;
    study_ = {settings, fingerprintOf(model_.raised.model), samples_.data ? samples_.data->fingerprint() : 0};
    study_.warnings = samples_.warnings;
    Calibration calibration;
    if (!settings.convertsOnlyWeights())
      calibration = calibrate(model_.raised.model, model_.facts, model_.layers, samples_, threads_,
                              progress_.slice(0.05, 0.2));
    study_.tensors = calibration.tensors;
    for (const ConvertibleLayer& layer : model_.layers) {
      if (model_.obstacleTo(layer, study_).empty())
        (layer.role == ConvertibleLayer::Role::Follower ? followers_ : all_).insert(layer.name);
    }
    const bool isInteger = settings.precision == Precision::Int8;
    if (isInteger) tryEqualizing(calibration, progress_.slice(0.2, 0.3));
    study_.correctsBiases = isInteger;
    if (isInteger || flopsFor(kFewestToRank, all_.size()) <= kFlopsToRank ||
        (settings.data && strainOf(all_) > 1))
      rank(progress_.slice(0.3, 0.65));
    if (isInteger) tryWithoutCorrections();
    measureSeries(progress_.slice(0.7, 1));
    return std::move(study_);
  }

 private:
  // Budgets count arithmetic and not time, so that the result is the same on every machine.
  static constexpr double kFlopsToRank = 6e11;
  static constexpr std::int64_t kFewestToRank = 8;
  static constexpr std::int64_t kMostToRank = 128;

  double flopsFor(std::int64_t samples, std::size_t models) const {
    return std::max(samples_.flopsPerSample, 1.0) * static_cast<double>(samples) *
           static_cast<double>(models);
  }

  std::int64_t samplesToRank() const {
    return static_cast<std::int64_t>(
        std::clamp<double>(kFlopsToRank / flopsFor(1, all_.size() + 1), kFewestToRank, kMostToRank));
  }

  void advance(const Progress& progress, std::size_t done, std::size_t count) {
    const double fraction = static_cast<double>(done) / static_cast<double>(count);
    here_ = progress.slice(fraction, fraction);
  }

  Model converted(LayerNames layers, const std::vector<Equalization>& equalizations) const {
    layers.insert(followers_.begin(), followers_.end());
    return model_.convert(study_, layers, equalizations).model;
  }

  double noiseOf(const LayerNames& layers, const std::vector<Equalization>& equalizations) const {
    return judge_.measure(converted(layers, equalizations), samplesToRank(), here_).worstNoise();
  }

  double strainOf(const LayerNames& layers) const {
    return judge_.measure(converted(layers, {}), INT64_MAX, here_).damage.strainOn({});
  }

  void tryEqualizing(const Calibration& calibration, const Progress& progress) {
    constexpr double kWorthwhile = 0.7;
    const Model& model = model_.raised.model;
    const std::vector<Equalization> proposed = equalizationsFor(model, model_.facts, calibration);
    for (std::size_t index = 0; index < proposed.size(); ++index) {
      advance(progress, index, proposed.size());
      const ValueId tensor = findTensor(model, proposed[index].tensor);
      LayerNames around{
          model.value(model.node(sourceOfChannels(model, model_.facts, tensor)).output(0)).name};
      for (const Use use : model.value(tensor).uses)
        around.insert(model.value(model.node(use.node).output(0)).name);
      std::erase_if(around, [&](const std::string& name) { return !all_.contains(name); });
      std::vector<Equalization> more = study_.equalizations;
      more.push_back(proposed[index]);
      if (noiseOf(around, more) < kWorthwhile * noiseOf(around, study_.equalizations))
        study_.equalizations = std::move(more);
    }
  }

  void rank(const Progress& progress) {
    for (const std::string& layer : all_) {
      advance(progress, study_.ranking.size(), all_.size());
      study_.ranking.push_back({layer, noiseOf({layer}, study_.equalizations)});
    }
    std::ranges::stable_sort(study_.ranking, std::greater(), &LayerNoise::noise);
  }

  LayerNames allBut(std::int64_t worst) const {
    LayerNames layers = all_;
    for (const LayerNoise& one : std::span(study_.ranking).first(worst)) layers.erase(one.layer);
    return layers;
  }

  /// The most sensitive layers are left out, since their noise would drown the difference.
  void tryWithoutCorrections() {
    const LayerNames layers = allBut(std::ssize(study_.ranking) / 4);
    const double corrected = noiseOf(layers, study_.equalizations);
    study_.correctsBiases = false;
    study_.correctsBiases = corrected < noiseOf(layers, study_.equalizations);
  }

  void measureSeries(const Progress& progress) {
    const std::int64_t layers = std::ssize(study_.ranking);
    const std::int64_t unseen = std::ssize(samples_.unseen) * std::ssize(samples_.unseen.front());
    const bool takesEach = flopsFor(unseen, layers) <= kFlopsToRank / 2 && layers <= 100;
    Ints counts{0};
    while (counts.back() < layers)
      counts.push_back(std::min(layers, counts.back() + (takesEach ? 1 : 1 + counts.back() / 4)));
    const double share = 1 / static_cast<double>(counts.size());
    for (const std::int64_t count : counts) {
      const double done = share * static_cast<double>(study_.series.size());
      const Model tried = converted(allBut(count), study_.equalizations);
      study_.series.push_back({count, statisticsOf(tried).weightBytes,
                               judge_.measure(tried, INT64_MAX, progress.slice(done, done + share)).damage});
    }
  }

  const Convertible& model_;
  const SampleSet& samples_;
  int threads_;
  const Progress& progress_;
  /// For a trial, which is too short to show an advance of its own.
  Progress here_ = progress_.slice(0.2, 0.2);
  Judge judge_;
  QuantizationStudy study_;
  /// The layers that nothing keeps from being converted.
  LayerNames all_;
  LayerNames followers_;
};

}  // namespace

QuantizationStudy studyQuantization(const Convertible& model, const SampleSet& samples, int threads,
                                    const Progress& progress) {
  return Student(model, samples, threads, progress).run();
}

std::uint64_t fingerprintOf(const Model& model) {
  uLong sum = 0;
  const auto add = [&](std::string_view bytes) {
    // Given a null pointer, zlib starts over.
    if (!bytes.empty()) sum = crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  const std::vector<NodeId> nodes = sortedNodesWithSubgraphs(model);
  for (const NodeId id : nodes) {
    const Node& node = model.node(id);
    add(node.opType);
    for (const Attribute& attribute : node.attributes) {
      const auto* stored = std::get_if<StoredTensorPtr>(&attribute.content);
      add(stored ? (*stored)->tensor.bytes()
                 : std::string_view(attribute.name + formatAttribute(attribute.content).value_or("")));
    }
    for (const std::vector<ValueId>* values : {&node.inputs, &node.outputs}) {
      for (const ValueId value : *values) {
        if (!value) continue;
        add(model.value(value).name);
        if (const StoredTensorPtr& weight = model.value(value).weight;
            weight && bitsOf(weight->tensor.type()) > 0)
          add(weight->tensor.bytes());
      }
    }
  }
  for (const Port& port : model.graph().inputs) add(port.declared.toString());
  return sum | (static_cast<std::uint64_t>(nodes.size()) << 32U);
}

Derivation quantize(const Convertible& model, const QuantizationStudy& study,
                    const QuantizeOptions& options) {
  const auto floatCount = std::min<std::size_t>(study.floatCountFor(options), study.ranking.size());
  LayerNames sensitive;
  for (const LayerNoise& one : std::span(study.ranking).first(floatCount)) sensitive.insert(one.layer);

  LayerNames chosen;
  std::unordered_map<NodeId, std::vector<NearMiss>> stayed;
  for (const ConvertibleLayer& layer : model.layers) {
    std::string reason = model.obstacleTo(layer, study);
    auto byHand = options.staysInFloat.find(layer.name);
    if (byHand == options.staysInFloat.end())
      byHand = options.staysInFloat.find(model.raised.model.value(layer.result).name);
    if (reason.empty() && byHand != options.staysInFloat.end()) {
      reason = byHand->second ? "you keep it in float" : "";
    } else if (reason.empty() && sensitive.contains(layer.name)) {
      reason = "it is among the layers that cost the outputs the most";
    }
    if (reason.empty()) chosen.insert(layer.name);
    if (!reason.empty()) stayed[layer.node] = {{conversionRuleOf(model.settings.precision), reason}};
  }
  std::vector<Equalization> equalizations = study.equalizations;
  std::erase_if(equalizations,
                [&](const Equalization& one) { return options.unequalized.contains(one.tensor); });
  Derivation result = model.convert(study, chosen, equalizations);
  result.nearMisses = std::move(stayed);
  std::ranges::copy(study.warnings, std::back_inserter(result.warnings));
  if (std::ranges::count(result.journal, conversionRuleOf(model.settings.precision), &Rewrite::rule) == 0)
    result.warnings.emplace_back("Every layer stays in float. A lower bar lets some be converted.");
  return result;
}

std::string layerNameOf(const Model& model, NodeId node) {
  return model.value(model.node(node).firstOutput()).name;
}

}  // namespace gw
