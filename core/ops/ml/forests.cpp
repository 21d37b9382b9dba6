#include <cmath>
#include <map>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/ml/ml_attributes.h"
#include "core/ops/ml/prediction.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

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

  /// A TreeEnsemble, which lists its leaves apart from its branches.
  explicit Forest(const Attributes& node)
      : columns(node.required<Ints>("leaf_targetids")),
        weights(column<double>(node, "leaf_weights", columns.size())) {
    const Ints& features = node.required<Ints>("nodes_featureids");
    const auto placeOf = [&](std::int64_t id, bool isLeaf) {
      if (id < 0 || id >= (isLeaf ? std::ssize(columns) : std::ssize(features)))
        fail("there is no node or leaf {}", id);
      return static_cast<std::size_t>(isLeaf ? std::ssize(features) + id : id);
    };
    const auto integers = [&](const char* name) { return column<std::int64_t>(node, name, features.size()); };
    const Ints modes = integers("nodes_modes");
    const std::array children{integers("nodes_truenodeids"), integers("nodes_falsenodeids")};
    const std::array areLeaves{integers("nodes_trueleafs"), integers("nodes_falseleafs")};
    const auto splits = column<double>(node, "nodes_splits", features.size());
    Ints missingIsTrue = node.list("nodes_missing_value_tracks_true");
    missingIsTrue.resize(features.size());
    // Each set ends with a NaN.
    const auto* sets = node.find<StoredTensorPtr>("membership_values");
    const std::vector<double> members = sets ? toVector<double>((*sets)->tensor) : std::vector<double>();
    auto next = members.begin();
    constexpr std::array kModes{"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE",
                                "BRANCH_GT",  "BRANCH_EQ", "BRANCH_NEQ"};
    for (std::size_t index = 0; index < features.size(); ++index) {
      Test test;
      if (modes[index] >= 0 && modes[index] < std::ssize(kModes)) {
        test = testOf(kModes.at(modes[index]));
      } else {
        const auto end = std::find_if(next, members.end(), isNan<double>);
        test = [set = std::vector(next, end)](double value, double) {
          return std::ranges::count(set, value) > 0;
        };
        next = end == members.end() ? end : end + 1;
      }
      branches_.push_back({test, features[index], splits[index], missingIsTrue[index] != 0,
                           placeOf(children[0][index], areLeaves[0][index] != 0),
                           placeOf(children[1][index], areLeaves[1][index] != 0)});
    }
    for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) branches_.push_back({.votes = {leaf}});
    for (const std::int64_t root : node.required<Ints>("tree_roots")) roots_.push_back(placeOf(root, false));
  }

  /// The votes of the leaves that each row reaches, by SUM, AVERAGE, MIN or MAX, plus the base values.
  Tensor score(const Tensor& x, std::int64_t width, const std::string& aggregate = "SUM") const {
    const double factor = aggregate == "AVERAGE" ? 1 / static_cast<double>(roots_.size()) : 1;
    const bool sums = aggregate == "SUM" || aggregate == "AVERAGE";
    if (!sums && aggregate != "MIN" && aggregate != "MAX")
      fail("'{}' is not an aggregate_function", aggregate);
    const bool takesLeast = aggregate == "MIN";
    Tensor scores = zeros(ElementType::Float64, {x.shape()[0], width});
    if (width < 1) fail("it has no targets");
    if (!base_.empty() && std::ssize(base_) != width)
      fail("base_values has {} entries, but needs {}", base_.size(), width);
    for (std::int64_t row = 0; row < x.shape()[0]; ++row) {
      const std::span<double> out = scores.writable<double>().subspan(row * width, width);
      std::vector<bool> hasVote(width);
      for (const std::size_t root : roots_) {
        for (const std::size_t vote :
             leafFor(x.values<double>().subspan(row * x.shape()[1], x.shape()[1]), root).votes) {
          if (width > 1 && (columns[vote] < 0 || columns[vote] >= width))
            fail("a leaf votes for column {} of {}", columns[vote], width);
          const std::size_t column = width > 1 ? columns[vote] : 0;
          if (sums) out[column] += weights[vote] * factor;
          if (!sums && (!hasVote[column] || (weights[vote] < out[column]) == takesLeast))
            out[column] = weights[vote];
          hasVote[column] = true;
        }
      }
      std::ranges::transform(base_, out, out.begin(), std::plus<>());
    }
    return scores;
  }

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

  const std::int64_t width = node.outputShape()[1];
  return predict(node, [=](const Compose&, const Tensor& x) { return forest->score(x, width, aggregate); });
}

Step treeEnsemble(const Preparation& node) {
  const auto named = [&](const char* attribute, std::initializer_list<const char*> names) {
    const std::int64_t number = node.integer(attribute);
    if (number < 0 || number >= std::ssize(names)) fail("{} is {}", attribute, number);
    return std::string(names.begin()[number]);
  };
  return [forest = std::make_shared<const Forest>(node),
          aggregate = named("aggregate_function", {"AVERAGE", "SUM", "MIN", "MAX"}),
          transform = named("post_transform", {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"})](
             Execution& op) {
    const Compose compose(op);
    compose.finish(
        0, postTransformed(compose, forest->score(rowsOf(op), op.outputShape()[1], aggregate), transform));
  };
}

}  // namespace

void addForests(OperatorRegistry& ops) {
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
  mlFamily(ops).add(
      "TreeEnsemble", {5},
      {.attributes = "aggregate_function = 1, post_transform = 0, n_targets: int?, leaf_weights nodes_modes "
                     "nodes_splits: tensor, leaf_targetids nodes_falseleafs nodes_falsenodeids "
                     "nodes_featureids nodes_trueleafs nodes_truenodeids tree_roots: ints, membership_values "
                     "nodes_hitrates: tensor?, nodes_missing_value_tracks_true: ints?",
       .shapeRule =
           [](Inference& op) { op.setShape(0, {rowCountOf(op), op.valueOr<std::int64_t>("n_targets", 1)}); },
       .kernel = treeEnsemble});
}

}  // namespace gw
