#pragma once

#include "core/quantize/layers.h"
#include "core/quantize/study.h"
#include "core/reduce/driver.h"
#include "core/reduce/rewriter.h"

namespace gw {

inline constexpr const char* kEqualizingRule = "Equalize channels";

/// "Convert to int8"
std::string conversionRuleOf(Precision precision);

/// A model at the opset that its precision needs, and what can be converted in it.
struct Convertible {
  /// Throws an Unsupported error if the opset cannot be raised.
  Convertible(const Model& original, StudySettings wanted, const Progress& progress = {});
  Convertible(const Convertible&) = delete;
  Convertible& operator=(const Convertible&) = delete;

  /// Why the precision cannot hold what a layer reads or writes, worded to follow "It stayed because". Empty
  /// if it can.
  std::string obstacleTo(const ConvertibleLayer& layer, const QuantizationStudy& study) const;

  /// Converts the named layers, each as one entry of the journal. A follower also needs its input converted.
  Derivation convert(const QuantizationStudy& study, const std::set<std::string>& chosen,
                     const std::vector<Equalization>& equalizations) const;

  StudySettings settings;
  Derivation raised;
  FactTable facts;
  std::vector<ConvertibleLayer> layers;
};

/// One conversion under way.
struct Conversion {
  /// With what equalizing made of it. Null unless it is the same in every run.
  const Tensor* constant(ValueId id) const;

  /// Ends an entry of the journal.
  void commit(std::string rule, Subject subject);

  /// A node in the place of another, with one result of that name, or else that value.
  ValueId add(NodeId beside, const std::string& opType, std::vector<ValueId> inputs, const std::string& name,
              std::vector<Attribute> attributes = {}, ValueId result = {});

  /// What dequantizes stored integers. Their names begin with `name`.
  ValueId addDequantized(NodeId beside, const std::string& name, const Tensor& integers, const Tensor& scales,
                         bool statesZeros, std::vector<Attribute> attributes);

  const Convertible& from;
  const QuantizationStudy& study;
  const std::set<std::string>& chosen;
  Rewriter& graph;
  Journal& journal;
  /// Those that were applied, by tensor.
  std::map<std::string, const Equalization*> equalized;
};

void convertToIntegers(Conversion& conversion);
void convertToHalves(Conversion& conversion);
void convertWeights(Conversion& conversion);

}  // namespace gw
