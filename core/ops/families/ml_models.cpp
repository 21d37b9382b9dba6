#include <cmath>
#include <map>

#include "core/ops/families/compose.h"
#include "core/ops/families/families.h"
#include "core/ops/families/ml_attributes.h"
#include "core/ops/families/numeric.h"
#include "core/ops/inference.h"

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
  return convert(op.input(0), ElementType::Float64)
      .reshaped({*rowCountOf(op).number(), op.input(0).shape().back()});
}

void inferClassifier(Inference& op) {
  const Tensor labels = labelsOf(op.node());
  op.set(0, {labels.type(), Dims{rowCountOf(op)}});
  op.set(1, {ElementType::Float32, Dims{rowCountOf(op), labels.count()}});
}

ShapeRule regressorRule(const char* targets) {
  return withType(ElementType::Float32, [targets](Inference& op) {
    op.setShape(0, {rowCountOf(op), op.node().integer(targets, 1)});
  });
}

Tensor transformed(Execution& op, const Tensor& scores) {
  const std::string transform = op.node().text("post_transform", "NONE");
  if (transform == "NONE") return scores;
  if (transform != "LOGISTIC" && transform != "SOFTMAX")
    failUnsupported("post_transform {} is not supported", transform);
  return Compose(op)(transform == "LOGISTIC" ? "Sigmoid" : "Softmax", {scores});
}

void finishClassifier(Execution& op, const Tensor& scores) {
  const Compose compose(op);
  compose.finish(
      0, compose("Gather", {labelsOf(op.node()), compose("ArgMax", {scores}, {{"axis", std::int64_t{1}}})}));
  compose.finish(1, transformed(op, scores));
}

Tensor linearScores(Execution& op, std::int64_t columns) {
  const Tensor x = rowsOf(op);
  const auto real = [&](const char* name) {
    return convert(listAmong(op.node(), {name}), ElementType::Float64);
  };
  if (columns == 2 && real("coefficients").count() == x.shape()[1])
    failUnsupported("one row of coefficients for two classes is not supported");
  return Compose(op)("Gemm",
                     {x, real("coefficients").reshaped({columns, x.shape()[1]}),
                      op.node().findAttribute("intercepts") ? real("intercepts") : Tensor()},
                     {{"transB", std::int64_t{1}}});
}

/// The trees of a TreeEnsembleClassifier ("class") or a TreeEnsembleRegressor ("target").
class Forest {
 public:
  Forest(const Node& node, const std::string& prefix) : node_(node) {
    const Ints& trees = node.required<Ints>("nodes_treeids");
    const Ints ids = column<std::int64_t>("nodes_nodeids", trees.size());
    std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> places;
    for (std::size_t index = 0; index < trees.size(); ++index) {
      places[{trees[index], ids[index]}] = index;
      if (index == 0 || trees[index] != trees[index - 1]) roots_.push_back(index);
    }
    const auto placeOf = [&](std::int64_t tree, std::int64_t id) {
      if (!places.contains({tree, id})) fail("tree {} has no node {}", tree, id);
      return places[{tree, id}];
    };
    const auto modes = column<std::string>("nodes_modes", trees.size());
    const Ints features = column<std::int64_t>("nodes_featureids", trees.size());
    const auto thresholds = column<double>("nodes_values", trees.size());
    const Ints ifTrue = column<std::int64_t>("nodes_truenodeids", trees.size());
    const Ints ifFalse = column<std::int64_t>("nodes_falsenodeids", trees.size());
    Ints missingIsTrue = node.integers("nodes_missing_value_tracks_true");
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
    const Ints leafIds = column<std::int64_t>(prefix + "_nodeids", leafTrees.size());
    columns = column<std::int64_t>(prefix + "_ids", leafTrees.size());
    weights = column<double>(prefix + "_weights", leafTrees.size());
    for (std::size_t index = 0; index < leafTrees.size(); ++index)
      branches_[placeOf(leafTrees[index], leafIds[index])].votes.push_back(index);
  }

  /// The summed votes of the leaves that each row reaches, times `factor`, plus the base values.
  Tensor score(const Tensor& x, std::int64_t width, double factor = 1) const {
    Tensor scores = zeros(ElementType::Float64, {x.shape()[0], width});
    const bool hasBase = node_.findAttribute("base_values") || node_.findAttribute("base_values_as_tensor");
    const std::vector<double> base =
        hasBase ? column<double>("base_values", width) : std::vector<double>(width);
    for (std::int64_t row = 0; row < x.shape()[0]; ++row) {
      const std::span<double> out = scores.writable<double>().subspan(row * width, width);
      std::ranges::copy(base, out.begin());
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
  std::vector<T> column(const std::string& name, std::size_t length) const {
    const Tensor list = listAmong(node_, {name, name + "_as_tensor"});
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

  const Node& node_;
  std::vector<Branch> branches_;
  std::vector<std::size_t> roots_;
};

void treeClassifier(Execution& op) {
  const Compose compose(op);
  const Forest forest(op.node(), "class");
  const std::int64_t classCount = labelsOf(op.node()).count();
  if (classCount == 2) op.noteDispute("the scores of a forest with two classes");
  const bool hasOneScore =
      classCount == 2 && std::ranges::min(forest.columns) == std::ranges::max(forest.columns);
  if (!hasOneScore) return finishClassifier(op, forest.score(rowsOf(op), classCount));
  // That score is the second class's: a probability if no vote is negative, otherwise a margin.
  const Tensor second = forest.score(rowsOf(op), 1);
  const bool isProbability =
      std::ranges::min(forest.weights) >= 0 && op.node().text("post_transform", "NONE") == "NONE";
  finishClassifier(
      op, compose.concat({compose("Sub", {Tensor::scalar(isProbability ? 1.0 : 0.0), second}), second}, 1));
}

void treeRegressor(Execution& op) {
  const Forest forest(op.node(), "target");
  const std::string aggregate = op.node().text("aggregate_function", "SUM");
  if (aggregate != "SUM" && aggregate != "AVERAGE")
    failUnsupported("aggregate_function {} is not supported", aggregate);
  const double factor = aggregate == "SUM" ? 1 : 1 / static_cast<double>(forest.treeCount());
  Compose(op).finish(0, transformed(op, forest.score(rowsOf(op), op.outputShape()[1], factor)));
}

}  // namespace

void addMlModels(OperatorRegistry& ops) {
  addMlOperator(ops, "LinearClassifier", {1}, inferClassifier,
                [](Execution& op) { finishClassifier(op, linearScores(op, labelsOf(op.node()).count())); });
  addMlOperator(ops, "LinearRegressor", {1}, regressorRule("targets"), [](Execution& op) {
    Compose(op).finish(0, transformed(op, linearScores(op, op.outputShape()[1])));
  });
  addMlOperator(ops, "TreeEnsembleClassifier", {1, 3, 5}, inferClassifier, treeClassifier);
  addMlOperator(ops, "TreeEnsembleRegressor", {1, 3, 5}, regressorRule("n_targets"), treeRegressor);
}

}  // namespace gw
