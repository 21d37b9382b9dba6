#include <cmath>
#include <map>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/ml/ml_attributes.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

Tensor labelsOf(const Node& node) {
  return listAmong(node, {"classlabels_int64s", "classlabels_ints", "classlabels_strings"});
}

Dim rowCountOf(const Call& op) {
  const Dims* x = op.shapeOfRank(0, 1, 2);
  return !x ? Dim() : (x->size() == 1 ? Dim(1) : x->front());
}

Tensor rowsOf(const Execution& op) {
  const Shape& shape = op.input(0).shape();
  return convert(op.input(0), ElementType::Float64)
      .reshaped({shape.size() == 1 ? 1 : shape[0], shape.back()});
}

void inferClassifier(Inference& op) {
  const Tensor labels = labelsOf(op.node());
  op.set(0, {labels.type(), Dims{rowCountOf(op)}});
  op.set(1, {ElementType::Float32, Dims{rowCountOf(op), labels.count()}});
}

ShapeRule regressorRule(const char* targets) {
  return withType(ElementType::Float32, [targets](Inference& op) {
    op.setShape(0, {rowCountOf(op), op.valueOr<std::int64_t>(targets, 1)});
  });
}

/// Gives one row of scores for each row of the input.
using Scoring = std::function<Tensor(const Compose&, const Tensor& rows)>;

/// Without labels it is a regressor.
Step predict(const Preparation& node, const Scoring& score, const Tensor& labels = {}) {
  const std::string transform = node.text("post_transform");
  if (transform != "NONE" && transform != "LOGISTIC" && transform != "SOFTMAX")
    failUnsupported("post_transform {} is not supported", transform);
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor scores = score(compose, rowsOf(op));
    if (isPresent(labels))
      compose.finish(0,
                     compose("Gather", {labels, compose("ArgMax", {scores}, {{"axis", std::int64_t{1}}})}));
    compose.finish(
        isPresent(labels) ? 1 : 0,
        transform == "NONE" ? scores : compose(transform == "LOGISTIC" ? "Sigmoid" : "Softmax", {scores}));
  };
}

Scoring linearScoring(const Preparation& node, std::int64_t columns) {
  const auto real = [&](const char* name) {
    return convert(listAmong(node.node(), {name}), ElementType::Float64);
  };
  const std::int64_t features = node.sizes(0).back();
  if (columns == 2 && real("coefficients").count() == features)
    failUnsupported("one row of coefficients for two classes is not supported");
  const Tensor coefficients = real("coefficients").reshaped({columns, features});
  const Tensor intercepts = node.node().findAttribute("intercepts") ? real("intercepts") : Tensor();
  return [=](const Compose& compose, const Tensor& x) {
    return compose("Gemm", {x, coefficients, intercepts}, {{"transB", std::int64_t{1}}});
  };
}

Step linearClassifier(const Preparation& node) {
  const Tensor labels = labelsOf(node.node());
  return predict(node, linearScoring(node, labels.count()), labels);
}

/// The trees of a TreeEnsembleClassifier ("class") or a TreeEnsembleRegressor ("target").
class Forest {
 public:
  Forest(const Attributes& node, const std::string& prefix) {
    if (node.node().findAttribute("base_values") || node.node().findAttribute("base_values_as_tensor"))
      base_ = toVector<double>(listAmong(node.node(), {"base_values", "base_values_as_tensor"}));
    const Ints& trees = node.required<Ints>("nodes_treeids");
    const Ints ids = column<std::int64_t>(node, "nodes_nodeids", trees.size());
    std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> places;
    for (std::size_t index = 0; index < trees.size(); ++index) {
      places[{trees[index], ids[index]}] = index;
      if (index == 0 || trees[index] != trees[index - 1]) roots_.push_back(index);
    }
    const auto placeOf = [&](std::int64_t tree, std::int64_t id) {
      if (!places.contains({tree, id})) fail("tree {} has no node {}", tree, id);
      return places[{tree, id}];
    };
    const auto modes = column<std::string>(node, "nodes_modes", trees.size());
    const Ints features = column<std::int64_t>(node, "nodes_featureids", trees.size());
    const auto thresholds = column<double>(node, "nodes_values", trees.size());
    const Ints ifTrue = column<std::int64_t>(node, "nodes_truenodeids", trees.size());
    const Ints ifFalse = column<std::int64_t>(node, "nodes_falsenodeids", trees.size());
    Ints missingIsTrue = node.list("nodes_missing_value_tracks_true");
    missingIsTrue.resize(trees.size());
    for (std::size_t index = 0; index < trees.size(); ++index) {
      Branch& branch = branches_.emplace_back();
      if (modes[index] == "LEAF") continue;
      branch = {testOf(modes[index]),
                features[index],
                thresholds[index],
                missingIsTrue[index] != 0,
                placeOf(trees[index], ifTrue[index]),
                placeOf(trees[index], ifFalse[index])};
    }
    const Ints& leafTrees = node.required<Ints>(prefix + "_treeids");
    const Ints leafIds = column<std::int64_t>(node, prefix + "_nodeids", leafTrees.size());
    columns = column<std::int64_t>(node, prefix + "_ids", leafTrees.size());
    weights = column<double>(node, prefix + "_weights", leafTrees.size());
    for (std::size_t index = 0; index < leafTrees.size(); ++index)
      branches_[placeOf(leafTrees[index], leafIds[index])].votes.push_back(index);
  }

  /// The summed votes of the leaves that each row reaches, times `factor`, plus the base values.
  Tensor score(const Tensor& x, std::int64_t width, double factor = 1) const {
    Tensor scores = zeros(ElementType::Float64, {x.shape()[0], width});
    if (!base_.empty() && std::ssize(base_) != width)
      fail("base_values has {} entries, but needs {}", base_.size(), width);
    for (std::int64_t row = 0; row < x.shape()[0]; ++row) {
      const std::span<double> out = scores.writable<double>().subspan(row * width, width);
      std::ranges::copy(base_, out.begin());
      for (const std::size_t root : roots_) {
        for (const std::size_t vote :
             leafFor(x.values<double>().subspan(row * x.shape()[1], x.shape()[1]), root).votes) {
          if (width > 1 && (columns[vote] < 0 || columns[vote] >= width))
            fail("a leaf votes for column {} of {}", columns[vote], width);
          out[width > 1 ? columns[vote] : 0] += weights[vote] * factor;
        }
      }
    }
    return scores;
  }

  std::size_t treeCount() const { return roots_.size(); }

  /// Of each vote.
  Ints columns;
  std::vector<double> weights;

 private:
  using Test = std::function<bool(double, double)>;

  struct Branch {
    Test test;
    std::int64_t feature = 0;
    double threshold = 0;
    bool missingIsTrue = false;
    std::size_t ifTrue = 0;
    std::size_t ifFalse = 0;
    std::vector<std::size_t> votes;
  };

  static Test testOf(const std::string& mode) {
    static const std::map<std::string, Test> kTests{
        {"BRANCH_LEQ", std::less_equal<>()},    {"BRANCH_LT", std::less<>()},
        {"BRANCH_GTE", std::greater_equal<>()}, {"BRANCH_GT", std::greater<>()},
        {"BRANCH_EQ", std::equal_to<>()},       {"BRANCH_NEQ", std::not_equal_to<>()}};
    if (!kTests.contains(mode)) fail("'{}' is not a node mode", mode);
    return kTests.at(mode);
  }

  template <class T>
  static std::vector<T> column(const Attributes& node, const std::string& name, std::size_t length) {
    const Tensor list = listAmong(node.node(), {name, name + "_as_tensor"});
    if (list.count() != static_cast<std::int64_t>(length))
      fail("{} has {} entries, but needs {}", name, list.count(), length);
    return toVector<T>(list);
  }

  const Branch& leafFor(std::span<const double> row, std::size_t at) const {
    for (std::size_t steps = 0; branches_[at].test; ++steps) {
      const Branch& branch = branches_[at];
      if (steps > branches_.size()) fail("a tree has a cycle");
      if (branch.feature < 0 || branch.feature >= std::ssize(row))
        fail("a tree reads feature {} of {}", branch.feature, row.size());
      const double value = row[branch.feature];
      at = branch.test(value, branch.threshold) || (branch.missingIsTrue && std::isnan(value))
               ? branch.ifTrue
               : branch.ifFalse;
    }
    return branches_[at];
  }

  std::vector<double> base_;
  std::vector<Branch> branches_;
  std::vector<std::size_t> roots_;
};

Step treeClassifier(const Preparation& node) {
  const auto forest = std::make_shared<const Forest>(node, "class");
  const Tensor labels = labelsOf(node.node());
  const std::int64_t classCount = labels.count();
  if (classCount == 2) node.noteDispute("the scores of a forest with two classes");
  const bool hasOneScore =
      classCount == 2 && std::ranges::min(forest->columns) == std::ranges::max(forest->columns);
  // That score is the second class's: a probability if no vote is negative, otherwise a margin.
  const bool isProbability =
      hasOneScore && std::ranges::min(forest->weights) >= 0 && node.text("post_transform") == "NONE";
  const auto score = [=](const Compose& compose, const Tensor& x) {
    if (!hasOneScore) return forest->score(x, classCount);
    const Tensor second = forest->score(x, 1);
    return compose.concat({compose("Sub", {Tensor::scalar(isProbability ? 1.0 : 0.0), second}), second}, 1);
  };
  return predict(node, score, labels);
}

Step treeRegressor(const Preparation& node) {
  const auto forest = std::make_shared<const Forest>(node, "target");
  const std::string aggregate = node.text("aggregate_function");
  if (aggregate != "SUM" && aggregate != "AVERAGE")
    failUnsupported("aggregate_function {} is not supported", aggregate);
  const double factor = aggregate == "SUM" ? 1 : 1 / static_cast<double>(forest->treeCount());
  const std::int64_t width = node.outputShape()[1];
  return predict(node, [=](const Compose&, const Tensor& x) { return forest->score(x, width, factor); });
}

}  // namespace

void addMlModels(OperatorRegistry& ops) {
  const Family linear = mlFamily(ops, "intercepts: floats?, post_transform = 'NONE'");
  linear.add(
      "LinearClassifier", {1},
      {.attributes =
           "coefficients: floats, classlabels_ints: ints?, classlabels_strings: strings?, multi_class = 0",
       .shapeRule = inferClassifier,
       .kernel = linearClassifier});
  linear.add("LinearRegressor", {1},
             {.attributes = "coefficients: floats?, targets = 1",
              .shapeRule = regressorRule("targets"),
              .kernel = [](const Preparation& node) {
                return predict(node, linearScoring(node, node.outputShape()[1]));
              }});
  const Family trees =
      mlFamily(ops,
               "nodes_treeids nodes_nodeids nodes_featureids nodes_truenodeids nodes_falsenodeids "
               "nodes_missing_value_tracks_true: ints?, nodes_modes: strings?, post_transform = 'NONE', "
               "nodes_values nodes_hitrates base_values: floats?, "
               "nodes_values_as_tensor nodes_hitrates_as_tensor base_values_as_tensor: tensor? since 3");
  trees.add("TreeEnsembleClassifier", {1, 3, 5},
            {.attributes =
                 "class_treeids class_nodeids class_ids classlabels_int64s: ints?, class_weights: floats?, "
                 "classlabels_strings: strings?, class_weights_as_tensor: tensor? since 3",
             .shapeRule = inferClassifier,
             .kernel = treeClassifier});
  trees.add("TreeEnsembleRegressor", {1, 3, 5},
            {.attributes =
                 "target_treeids target_nodeids target_ids: ints?, target_weights: floats?, n_targets: int?, "
                 "aggregate_function = 'SUM', target_weights_as_tensor: tensor? since 3",
             .shapeRule = regressorRule("n_targets"),
             .kernel = treeRegressor});
}

}  // namespace gw
