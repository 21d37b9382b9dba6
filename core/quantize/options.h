#pragma once

#include <array>
#include <map>
#include <memory>
#include <utility>

#include "core/data/dataset.h"
#include "core/run/fidelity.h"
#include "core/train/settings.h"

namespace gw {

struct QuantizationStudy;

enum class Precision : std::uint8_t { Int8, Float16, Int8Weights, Int4Weights };
inline constexpr std::array<std::string_view, 4> kPrecisionNames{"int8", "float16", "int8-weights",
                                                                 "int4-weights"};

/// What calibrating and ranking depend on, besides the model.
struct StudySettings {
  Precision precision = Precision::Int8;
  /// Nothing for made-up inputs.
  std::optional<DataSource> data;
  ImageSettings images;
  /// For int8: the model takes and gives integers too.
  bool hasIntegerPorts = false;

  bool convertsOnlyWeights() const { return precision >= Precision::Int8Weights; }
  bool needsData() const { return precision == Precision::Int8 && !data; }

  bool operator==(const StudySettings&) const = default;
};

/// Layers are known by the name of their first result.
struct QuantizeOptions {
  bool isOn = false;
  StudySettings settings;
  QualityBar bar;
  /// How many of the most sensitive layers stay in float. Nothing for the fewest that meet the bar.
  std::optional<std::int64_t> floatCount;
  /// Whether a layer stays in float, whatever its rank.
  std::map<std::string, bool> staysInFloat;
  /// Tensors whose channels are left as uneven as they are.
  std::set<std::string> unequalized;
  /// From a project's file. It only spares work, and is checked before it is used.
  std::shared_ptr<const QuantizationStudy> stored;

  /// Another type has another ranking, so a number of layers that was picked no longer holds.
  void setPrecision(Precision precision) {
    if (std::exchange(settings.precision, precision) == precision) return;
    settings.hasIntegerPorts = false;
    floatCount.reset();
  }
  /// The bar chooses the layers again. Throws a usage error if the share makes no sense.
  void setLimit(double QualityBar::* limit, double share) {
    bar.*limit = share;
    bar.requireValid();
    floatCount.reset();
  }

  bool operator==(const QuantizeOptions& other) const {
    return std::tie(isOn, settings, bar, floatCount, staysInFloat, unequalized) ==
           std::tie(other.isOn, other.settings, other.bar, other.floatCount, other.staysInFloat,
                    other.unequalized);
  }
};

}  // namespace gw
