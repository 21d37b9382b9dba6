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
  const std::vector<int> reduce{1, 11, 13, 18};
  const std::vector<int> flow{1, 11, 13, 16, 19, 21, 23, 24, 25};
  const std::vector<int> quantize{10, 13, 19, 21, 23, 24, 25};
  addAll(ops, {&kControlFlow},
         {{"If", flow}, {"Loop", flow}, {"Scan", {8, 9, 11, 16, 19, 21, 23, 24, 25}}, {"SequenceMap", {17}}});
  addAll(ops, {&kReduction},
         {{"ArgMax", {1, 11, 12, 13}},
          {"ArgMin", {1, 11, 12, 13}},
          {"CumProd", {26}},
          {"CumSum", {11, 14}},
          {"Det", {11, 22}},
          {"NegativeLogLikelihoodLoss", {12, 13, 22}},
          {"ReduceL1", reduce},
          {"ReduceL2", reduce},
          {"ReduceLogSum", reduce},
          {"ReduceLogSumExp", reduce},
          {"ReduceMax", {1, 11, 12, 13, 18, 20}},
          {"ReduceMean", reduce},
          {"ReduceMin", {1, 11, 12, 13, 18, 20}},
          {"ReduceProd", reduce},
          {"ReduceSum", {1, 11, 13}},
          {"ReduceSumSquare", reduce},
          {"SoftmaxCrossEntropyLoss", {12, 13}}});
  addAll(ops, {&kQuantization},
         {{"ConvInteger", {10}},
          {"DequantizeLinear", quantize},
          {"DynamicQuantizeLinear", {11}},
          {"MatMulInteger", {10}},
          {"QLinearConv", {10}},
          {"QLinearMatMul", {10, 21}},
          {"QuantizeLinear", quantize}});
  addAll(ops, {&kRecurrent}, {{"GRU", {7, 14, 22}}, {"LSTM", {7, 14, 22}}, {"RNN", {7, 14, 22}}});
  addAll(ops, {&kMatrixProduct}, {{"Attention", {23, 24}}, {"Einsum", {12}}});
  addAll(ops, {&kConvolution}, {{"DeformConv", {19, 22}}});
  addAll(ops, {&kNormalization},
         {{"Hardmax", {1, 11, 13}},
          {"LRN", {1, 13}},
          {"LpNormalization", {1, 22}},
          {"MeanVarianceNormalization", {9, 13}},
          {"RMSNormalization", {23}}});
  addAll(ops, {&kPooling}, {{"MaxRoiPool", {1, 22}}, {"MaxUnpool", {9, 11, 22}}, {"RoiAlign", {10, 16, 22}}});
  addAll(ops, {&kResampling},
         {{"AffineGrid", {20}},
          {"GridSample", {16, 20, 22}},
          {"Resize", {10, 11, 13, 18, 19}},
          {"Upsample", {7, 9}}});
  addAll(ops, {&kDataMovement},
         {{"CenterCropPad", {18}},
          {"Col2Im", {18}},
          {"DepthToSpace", {1, 11, 13}},
          {"Pad", {2, 11, 13, 18, 19, 21, 23, 24, 25}},
          {"ReverseSequence", {10}},
          {"SpaceToDepth", {1, 13}},
          {"Trilu", {14}}});
  addAll(ops, {&kIndexing},
         {{"Compress", {9, 11}},
          {"NonMaxSuppression", {10, 11}},
          {"NonZero", {9, 13}},
          {"OneHot", {9, 11}},
          {"TensorScatter", {24}},
          {"TopK", {1, 10, 11, 24}},
          {"Unique", {11}}});
  addAll(ops, {&kGenerator},
         {{"BlackmanWindow", {17}},
          {"EyeLike", {9, 22}},
          {"HammingWindow", {17}},
          {"HannWindow", {17}},
          {"MelWeightMatrix", {17}}});
  addAll(ops, {&kGenerator, &kRandom},
         {{"Bernoulli", {15, 22}},
          {"Multinomial", {7, 22}},
          {"RandomNormal", {1, 22}},
          {"RandomNormalLike", {1, 22}},
          {"RandomUniform", {1, 22}},
          {"RandomUniformLike", {1, 22}}});
  ops.add({"Dropout", {7, 10, 12, 13, 22}, {&kElementwise, &kRandom}, 1});
  addAll(ops, {&kConversion}, {{"BitCast", {26}}});
  addAll(ops, {&kOperator},
         {{"ConcatFromSequence", {11}},
          {"DFT", {17, 20}},
          {"ImageDecoder", {20}},
          {"Optional", {15}},
          {"OptionalGetElement", {15, 18}},
          {"OptionalHasElement", {15, 18}},
          {"RegexFullMatch", {20}},
          {"RotaryEmbedding", {23}},
          {"STFT", {17}},
          {"SequenceAt", {11}},
          {"SequenceConstruct", {11}},
          {"SequenceEmpty", {11}},
          {"SequenceErase", {11}},
          {"SequenceInsert", {11}},
          {"SequenceLength", {11}},
          {"SplitToSequence", {11, 24}},
          {"StringConcat", {20}},
          {"StringNormalizer", {10}},
          {"StringSplit", {20}},
          {"TfIdfVectorizer", {9}}});
  addAll(ops, {&kClassicalMl},
         {{"ArrayFeatureExtractor", {1}},
          {"Binarizer", {1}},
          {"CastMap", {1}},
          {"CategoryMapper", {1}},
          {"DictVectorizer", {1}},
          {"FeatureVectorizer", {1}},
          {"Imputer", {1}},
          {"LabelEncoder", {1, 2, 4}},
          {"LinearClassifier", {1}},
          {"LinearRegressor", {1}},
          {"Normalizer", {1}},
          {"OneHotEncoder", {1}},
          {"SVMClassifier", {1}},
          {"SVMRegressor", {1}},
          {"Scaler", {1}},
          {"TreeEnsemble", {5}},
          {"TreeEnsembleClassifier", {1, 3, 5}},
          {"TreeEnsembleRegressor", {1, 3, 5}},
          {"ZipMap", {1}}},
         kMlDomain);
}

}  // namespace gw
