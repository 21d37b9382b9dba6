// Standard operators that have classes but neither a shape rule nor a kernel. Knowing that they are standard
// and whether they are random is enough to colour them, merge duplicates and remove unused ones.

#include <initializer_list>

#include "core/ops/families.h"

namespace gw {
namespace {

using namespace classes;

struct Listed {
  std::string_view name;
  std::vector<int> versions;
  const char* attributes = "";
};

void addAll(OperatorRegistry& ops, const OperatorClass::Bases& bases, std::initializer_list<Listed> listed,
            std::string_view domain = {}) {
  for (const Listed& one : listed)
    Family{ops, {.bases = bases}, domain}.add(one.name, one.versions, {.attributes = one.attributes});
}

}  // namespace

void addClassified(OperatorRegistry& ops) {
  addAll(ops, {&kControlFlow}, {{"SequenceMap", {17}, "body: graph"}});
  addAll(ops, {&kReduction}, {{"Det", {11, 22}}});
  addAll(ops, {&kConvolution},
         {{"DeformConv", {19, 22}, "dilations kernel_shape pads strides: ints?, group offset_group = 1"}});
  addAll(ops, {&kPooling},
         {{"MaxRoiPool", {1, 22}, "pooled_shape: ints, spatial_scale = 1.0"},
          {"MaxUnpool", {9, 11, 22}, "kernel_shape: ints, pads strides: ints?"}});
  addAll(ops, {&kResampling}, {{"AffineGrid", {20}, "align_corners = 0"}});
  addAll(ops, {&kDataMovement},
         {{"CenterCropPad", {18}, "axes: ints?"}, {"Col2Im", {18}, "dilations pads strides: ints?"}});
  addAll(ops, {&kIndexing},
         {{"TensorScatter", {24}, "axis = -2, mode = 'linear'"}, {"Unique", {11}, "axis: int?, sorted = 1"}});
  addAll(ops, {&kGenerator},
         {{"BlackmanWindow", {17}, "output_datatype periodic = 1"},
          {"HammingWindow", {17}, "output_datatype periodic = 1"},
          {"HannWindow", {17}, "output_datatype periodic = 1"},
          {"MelWeightMatrix", {17}, "output_datatype = 1"}});
  addAll(ops, {&kGenerator, &kRandom},
         {{"Multinomial", {7, 22}, "dtype = 6, sample_size = 1, seed: float?"}});
  addAll(ops, {&kConversion}, {{"BitCast", {26}, "to: int"}});
  addAll(ops, {&kOperator},
         {{"ImageDecoder", {20}, "pixel_format = 'RGB'"},
          {"Optional", {15}, "type: type_proto?"},
          {"OptionalGetElement", {15, 18}},
          {"OptionalHasElement", {15, 18}},
          {"RegexFullMatch", {20}, "pattern: string?"},

          {"StringConcat", {20}},
          {"StringNormalizer",
           {10},
           "case_change_action = 'NONE', is_case_sensitive = 0, locale: string?, stopwords: "
           "strings?"},
          {"StringSplit", {20}, "delimiter: string?, maxsplit: int?"},
          {"TfIdfVectorizer",
           {9},
           "max_gram_length max_skip_count min_gram_length: int, mode: string, ngram_counts "
           "ngram_indexes: ints, pool_int64s: ints?, pool_strings: strings?, weights: floats?"}});
  addAll(ops, {&kClassicalMl},
         {{"CastMap", {1}, "cast_to = 'TO_FLOAT', map_form = 'DENSE', max_map = 1"},
          {"CategoryMapper",
           {1},
           "cats_int64s: ints?, cats_strings: strings?, default_int64 = -1, default_string = "
           "'_Unused'"},
          {"DictVectorizer", {1}, "int64_vocabulary: ints?, string_vocabulary: strings?"},
          {"FeatureVectorizer", {1}, "inputdimensions: ints?"},
          {"SVMClassifier",
           {1},
           "classlabels_ints vectors_per_class: ints?, classlabels_strings: strings?, coefficients"
           " kernel_params prob_a prob_b rho support_vectors: floats?, kernel_type = 'LINEAR', "
           "post_transform = 'NONE'"},
          {"SVMRegressor",
           {1},
           "coefficients kernel_params rho support_vectors: floats?, kernel_type = 'LINEAR', "
           "n_supports one_class = 0, post_transform = 'NONE'"},
          {"TreeEnsemble",
           {5},
           "aggregate_function = 1, leaf_targetids nodes_falseleafs nodes_falsenodeids "
           "nodes_featureids nodes_trueleafs nodes_truenodeids tree_roots: ints, leaf_weights "
           "nodes_modes nodes_splits: tensor, membership_values nodes_hitrates: tensor?, "
           "n_targets: int?, nodes_missing_value_tracks_true: ints?, post_transform = 0"}},
         kMlDomain);
}

}  // namespace gw
