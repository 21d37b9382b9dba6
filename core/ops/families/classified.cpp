// Standard operators that have classes but neither a shape rule nor a kernel. Knowing that they are standard
// and whether they are random is enough to colour them, merge duplicates and remove unused ones.

#include <initializer_list>

#include "core/ops/families/families.h"

namespace gw {
namespace {

using namespace classes;

struct Listed {
  std::string_view name;
  std::vector<int> versions;
};

void addAll(OperatorRegistry& ops, const OperatorClass::Bases& bases, std::initializer_list<Listed> listed,
            std::string_view domain = {}) {
  for (const Listed& one : listed) {
    ops.add(
        {.name = one.name, .versions = one.versions, .bases = bases, .requiredInputs = 0, .domain = domain});
  }
}

}  // namespace

void addClassified(OperatorRegistry& ops) {
  addAll(ops, {&kControlFlow}, {{"SequenceMap", {17}}});
  addAll(ops, {&kReduction}, {{"Det", {11, 22}}});
  addAll(ops, {&kConvolution}, {{"DeformConv", {19, 22}}});
  addAll(ops, {&kPooling}, {{"MaxRoiPool", {1, 22}}, {"MaxUnpool", {9, 11, 22}}});
  addAll(ops, {&kResampling}, {{"AffineGrid", {20}}});
  addAll(ops, {&kDataMovement}, {{"CenterCropPad", {18}}, {"Col2Im", {18}}});
  addAll(ops, {&kIndexing}, {{"TensorScatter", {24}}, {"Unique", {11}}});
  addAll(
      ops, {&kGenerator},
      {{"BlackmanWindow", {17}}, {"HammingWindow", {17}}, {"HannWindow", {17}}, {"MelWeightMatrix", {17}}});
  addAll(ops, {&kGenerator, &kRandom}, {{"Multinomial", {7, 22}}});
  addAll(ops, {&kConversion}, {{"BitCast", {26}}});
  addAll(ops, {&kOperator},
         {{"ImageDecoder", {20}},
          {"Optional", {15}},
          {"OptionalGetElement", {15, 18}},
          {"OptionalHasElement", {15, 18}},
          {"RegexFullMatch", {20}},

          {"StringConcat", {20}},
          {"StringNormalizer", {10}},
          {"StringSplit", {20}},
          {"TfIdfVectorizer", {9}}});
  addAll(ops, {&kClassicalMl},
         {{"CastMap", {1}},
          {"CategoryMapper", {1}},
          {"DictVectorizer", {1}},
          {"FeatureVectorizer", {1}},
          {"SVMClassifier", {1}},
          {"SVMRegressor", {1}},
          {"TreeEnsemble", {5}}},
         kMlDomain);
}

}  // namespace gw
