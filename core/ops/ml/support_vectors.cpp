#include <numeric>

#include <Eigen/Core>

#include "core/base/checked_math.h"
#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/ml/ml_attributes.h"
#include "core/ops/ml/prediction.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

std::vector<double> realsOf(const Attributes& node, const char* name) {
  const std::vector<float> numbers = node.valueOr(name, std::vector<float>());
  return {numbers.begin(), numbers.end()};
}

/// The kernel of each row with each of the vectors that an attribute lists.
Scoring similarityTo(const Preparation& node, const char* attribute, std::int64_t count) {
  const Tensor vectors = Tensor::of({count, node.sizes(0).back()}, realsOf(node, attribute));
  std::vector<double> parameters = realsOf(node, "kernel_params");
  parameters.resize(3);
  const std::string kind =
      std::string_view(attribute) == "coefficients" ? "LINEAR" : node.text("kernel_type");
  return [=](const Compose& compose, const Tensor& x) {
    if (kind == "RBF") {
      const Tensor gaps = compose("Sub", {x.reshaped({x.shape()[0], 1, x.shape()[1]}), vectors});
      const Tensor distances =
          compose("ReduceSumSquare", {gaps, Tensor::list(Ints{2})}, {{"keepdims", std::int64_t{0}}});
      return compose("Exp", {compose("Mul", {distances, Tensor::scalar(-parameters[0])})});
    }
    Tensor products = compose("MatMul", {x, transposed(vectors, {1, 0})});
    if (kind == "LINEAR") return products;
    products = compose(
        "Add", {compose("Mul", {products, Tensor::scalar(parameters[0])}), Tensor::scalar(parameters[1])});
    return kind == "POLY" ? compose("Pow", {products, Tensor::scalar(parameters[2])})
                          : compose("Tanh", {products});
  };
}

Scoring plusRho(const Preparation& node, const Scoring& score) {
  return [score, rho = Tensor::scalar(toVector<double>(listAmong(node.node(), {"rho"})).front())](
             const Compose& compose, const Tensor& x) { return compose("Add", {score(compose, x), rho}); };
}

Step svmRegressor(const Preparation& node) {
  const std::int64_t count = node.integer("n_supports");
  Scoring score =
      count > 0 ? similarityTo(node, "support_vectors", count) : similarityTo(node, "coefficients", 1);
  if (count > 0) {
    score = [score, weights = Tensor::of({count, 1}, realsOf(node, "coefficients"))](const Compose& compose,
                                                                                     const Tensor& x) {
      return compose("MatMul", {score(compose, x), weights});
    };
  }
  return predict(node, [score = plusRho(node, score), isOneClass = node.flag("one_class")](
                           const Compose& compose, const Tensor& x) {
    const Tensor y = score(compose, x);
    return isOneClass ? compose("Where", {compose("Greater", {y, Tensor::scalar(0.0)}), Tensor::scalar(1.0),
                                          Tensor::scalar(-1.0)})
                      : y;
  });
}

/// Wu, Lin and Weng's second method, stopped where libsvm stops it. `wins[i * count + j]` is the chance of
/// class i against j.
std::vector<double> coupledProbabilities(const std::vector<double>& wins, std::int64_t count) {
  const Eigen::Map<const Eigen::MatrixXd> losses(wins.data(), count, count);
  Eigen::MatrixXd form = -losses.cwiseProduct(losses.transpose());
  form.diagonal() = losses.cwiseAbs2().rowwise().sum();
  Eigen::VectorXd p = Eigen::VectorXd::Constant(count, 1.0 / static_cast<double>(count));
  const auto excess = [&]() -> Eigen::VectorXd { return (form * p).array() - p.dot(form * p); };
  for (int round = 0; round < 100 && excess().cwiseAbs().maxCoeff() >= 0.005 / static_cast<double>(count);
       ++round) {
    for (std::int64_t index = 0; index < count; ++index) {
      p[index] -= excess()[index] / form(index, index);
      p /= p.sum();
    }
  }
  return {p.begin(), p.end()};
}

/// Every pair of classes has a score of its own, which is a vote for the first if it is positive.
class PairwiseVotes {
 public:
  explicit PairwiseVotes(const Preparation& node)
      : labels_(labelsOf(node.node())),
        coefficients_(realsOf(node, "coefficients")),
        rho_(realsOf(node, "rho")),
        slopes_(realsOf(node, "prob_a")),
        shifts_(realsOf(node, "prob_b")),
        transform_(node.text("post_transform")) {
    for (const std::int64_t count : node.list("vectors_per_class"))
      starts_.push_back(checkedAdd(starts_.back(), std::max<std::int64_t>(count, 0)));
    const std::int64_t classes = labels_.count();
    if (classes < 2 || std::ssize(starts_) != classes + 1 ||
        std::ssize(coefficients_) != checkedMultiply(classes - 1, starts_.back()) ||
        std::ssize(rho_) != classes * (classes - 1) / 2 || slopes_.size() != shifts_.size() ||
        (!slopes_.empty() && slopes_.size() != rho_.size()))
      fail("its lists do not fit {} classes", classes);
    if (classes == 2 && slopes_.empty() && transform_ != "NONE")
      failUnsupported("runtimes disagree on transforming the score of two classes");
    similarity_ = similarityTo(node, "support_vectors", starts_.back());
  }

  void operator()(Execution& op) const {
    const Compose compose(op);
    const Tensor similarities = similarity_(compose, rowsOf(op));
    Ints winners;
    std::vector<double> scores;
    for (std::int64_t row = 0; row < similarities.shape()[0]; ++row)
      winners.push_back(judge(similarities.values<double>().subspan(row * starts_.back()), scores));
    compose.finish(0, compose("Gather", {labels_, Tensor::list(winners)}));
    if (op.wants(1))
      compose.finish(1, postTransformed(compose, Tensor::of(op.outputShape(1), scores), transform_));
  }

 private:
  /// Gives the class with the most votes, and appends the row's scores.
  std::int64_t judge(std::span<const double> similarities, std::vector<double>& scores) const {
    const std::int64_t classes = labels_.count();
    const auto support = [&](std::int64_t own, std::int64_t row) {
      return std::inner_product(similarities.begin() + starts_[own], similarities.begin() + starts_[own + 1],
                                coefficients_.begin() + row * starts_.back() + starts_[own], 0.0);
    };
    Ints votes(classes);
    std::vector<double> wins(classes * classes);
    std::size_t pair = 0;
    for (std::int64_t first = 0; first < classes; ++first) {
      for (std::int64_t second = first + 1; second < classes; ++second, ++pair) {
        const double score = support(first, second - 1) + support(second, first) + rho_[pair];
        ++votes[score > 0 ? first : second];
        if (slopes_.empty()) {
          if (classes == 2) scores.push_back(-score);
          scores.push_back(score);
        } else {
          wins[first * classes + second] =
              std::clamp(1 / (1 + std::exp(score * slopes_[pair] + shifts_[pair])), 1e-7, 1 - 1e-7);
          wins[second * classes + first] = 1 - wins[first * classes + second];
        }
      }
    }
    if (!slopes_.empty()) std::ranges::copy(coupledProbabilities(wins, classes), std::back_inserter(scores));
    return std::ranges::max_element(votes) - votes.begin();
  }

  Tensor labels_;
  std::vector<double> coefficients_;
  std::vector<double> rho_;
  std::vector<double> slopes_;
  std::vector<double> shifts_;
  std::string transform_;
  /// Where each class's vectors begin, and where the last ones end.
  Ints starts_{0};
  Scoring similarity_;
};

void inferSvmClassifier(Inference& op) {
  inferClassifier(op);
  const std::int64_t classes = labelsOf(op.node()).count();
  if (!op.list("vectors_per_class").empty() && realsOf(op, "prob_a").empty() && classes > 2)
    op.setShape(1, {rowCountOf(op), classes * (classes - 1) / 2});
}

Step svmClassifier(const Preparation& node) {
  if (!node.list("vectors_per_class").empty()) return PairwiseVotes(node);
  const Tensor labels = labelsOf(node.node());
  if (labels.count() == 2) failUnsupported("runtimes disagree on a linear machine with two classes");
  return predict(node, plusRho(node, similarityTo(node, "coefficients", labels.count())), labels);
}

}  // namespace

void addSupportVectors(OperatorRegistry& ops) {
  const Family machines = mlFamily(ops,
                                   "coefficients kernel_params rho support_vectors: floats?, kernel_type = "
                                   "'LINEAR', post_transform = 'NONE'");
  machines.add(
      "SVMClassifier", {1},
      {.attributes =
           "classlabels_ints vectors_per_class: ints?, classlabels_strings: strings?, prob_a prob_b: floats?",
       .shapeRule = inferSvmClassifier,
       .kernel = svmClassifier});
  machines.add("SVMRegressor", {1},
               {.attributes = "n_supports one_class = 0",
                .shapeRule = regressorRule("targets"),
                .kernel = svmRegressor});
}

}  // namespace gw
