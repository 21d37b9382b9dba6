#include "core/quantize/study.h"

#include <algorithm>
#include <cmath>

#include "core/data/source_fields.h"

namespace gw {
namespace {

constexpr std::size_t kMostStudied = 1'000'000;

void describeRange(JsonFields& fields, std::string_view key, ValueRange& range) {
  std::vector<double> ends{range.low, range.high};
  fields.value(key, ends);
  if (ends.size() != 2 || !std::isfinite(ends[1] - ends[0]) || ends[0] > ends[1])
    fail("\"{}\" must be a low and a high number", key);
  range = {ends[0], ends[1]};
}

void describeTensors(JsonFields& outer, std::map<std::string, TensorProfile>& tensors) {
  std::vector<std::pair<std::string, TensorProfile>> list(tensors.begin(), tensors.end());
  outer.objects("tensors", list, kMostStudied, [](JsonFields& fields, auto& entry) {
    TensorProfile& profile = entry.second;
    fields.value("name", entry.first);
    describeRange(fields, "seen", profile.seen);
    describeRange(fields, "range", profile.chosen);
    fields.value("rms", profile.rootMeanSquare);
    fields.value("finite", profile.isFinite);
    fields.value("histogram", profile.histogram);
    fields.value("channel_means", profile.channelMeans);
    const auto isFinite = [](double number) { return std::isfinite(number); };
    if (!std::ranges::all_of(profile.channelMeans, isFinite) ||
        !std::ranges::all_of(profile.histogram, isFinite))
      fail("a histogram and means must be finite");
  });
  tensors = {list.begin(), list.end()};
}

void describeStudy(JsonFields& root, QuantizationStudy& study) {
  root.value("model", study.modelFingerprint);
  root.value("data", study.dataFingerprint);
  if (root.isReading() || !study.sizes.empty()) root.value("sizes", study.sizes);
  root.value("correct_biases", study.correctsBiases);
  root.value("warnings", study.warnings);
  describeTensors(root, study.tensors);
  root.objects("equalized", study.equalizations, kMostStudied, [](JsonFields& fields, Equalization& one) {
    fields.value("tensor", one.tensor);
    fields.value("factors", one.factors);
    describeRange(fields, "range", one.range);
    if (!std::ranges::all_of(one.factors, [](double factor) { return factor >= 1e-12 && factor <= 1e12; }))
      fail("a factor must be positive and of a modest size");
  });
  root.objects("ranking", study.ranking, kMostStudied, [](JsonFields& fields, LayerNoise& one) {
    fields.value("layer", one.layer);
    fields.value("noise", one.noise);
  });
  root.objects("series", study.series, kMostStudied, [](JsonFields& fields, SeriesPoint& point) {
    fields.value("in_float", point.floatCount);
    fields.value("weight_bytes", point.weightBytes);
    fields.value("loss", point.damage.loss);
    fields.value("disagreement", point.damage.disagreement);
    fields.value("error", point.damage.error);
  });
}

void describeSettings(JsonFields& fields, StudySettings& settings) {
  fields.choice("to", settings.precision, kPrecisionNames);
  fields.value("integer_ports", settings.hasIntegerPorts);
  bool hasData = settings.data.has_value();
  DataSource source = settings.data.value_or(DataSource());
  fields.value("has_data", hasData);
  fields.value("data", source.path);
  describeReading(fields, source);
  if (hasData) settings.data = std::move(source);
  fields.value("mean", settings.images.mean);
  fields.value("std", settings.images.deviation);
}

}  // namespace

std::int64_t QuantizationStudy::floatCountFor(const QuantizeOptions& options) const {
  if (options.floatCount) return *options.floatCount;
  // What rounded weights do to made-up inputs says too little to act on.
  if (series.empty() || (settings.convertsOnlyWeights() && !settings.data)) return 0;
  const auto strainOf = [&](const SeriesPoint& point) { return point.damage.strainOn(options.bar); };
  const double least = strainOf(std::ranges::min(series, {}, strainOf));
  // Where the bar is missed anyway, a slight gain is not worth more layers in float.
  constexpr double kAboutAsClose = 1.1;
  const double enough = least <= 1 ? 1 : kAboutAsClose * least;
  return std::ranges::find_if_not(series, [&](const SeriesPoint& point) { return strainOf(point) > enough; })
      ->floatCount;
}

void describe(JsonFields& fields, QuantizeOptions& options) {
  fields.value("on", options.isOn);
  describeSettings(fields, options.settings);
  fields.value("max_loss", options.bar.mostLoss);
  fields.value("min_agreement", options.bar.leastAgreement);
  fields.value("max_error", options.bar.mostError);
  options.bar.requireValid();
  fields.value("in_float", options.floatCount);
  if (options.floatCount.value_or(0) < 0) fail("the number of layers in float cannot be negative");
  fields.value("keep_float", options.staysInFloat);
  fields.value("unequalized", options.unequalized);

  const bool hasStudy = options.stored && options.stored->settings == options.settings;
  if (!hasStudy && !fields.isReading()) return;
  QuantizationStudy study = hasStudy ? *options.stored : QuantizationStudy{options.settings};
  fields.object("study", [&](JsonFields& inner) { describeStudy(inner, study); });
  if (!study.series.empty()) options.stored = std::make_shared<const QuantizationStudy>(std::move(study));
}

}  // namespace gw
