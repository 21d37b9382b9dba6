#include "core/train/network/model_making.h"

#include <cmath>
#include <numeric>
#include <set>

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/graph/bindings.h"
#include "core/graph/builder.h"
#include "core/graph/traversal.h"
#include "core/tensor/convert.h"
#include "core/train/task/feed.h"

namespace gw {
namespace {

constexpr std::string_view kStandardizingScope = "/standardize";

struct FeatureSpread {
  Tensor means;
  /// One for a feature that never varies.
  Tensor deviations;
};

FeatureSpread spreadOf(const Dataset::Input& data, const Shape& shape,
                       std::span<const std::int64_t> samples) {
  std::vector<double> means(elementCount(shape));
  std::vector<double> squares(means.size());
  double count = 0;
  for (const std::int64_t& sample : samples) {
    const std::vector<double> row = toVector<double>(rowsOf(data.values, {&sample, 1}));
    ++count;
    for (std::size_t index = 0; index < row.size(); ++index) {
      const double surprise = row[index] / data.divisor - means[index];
      means[index] += surprise / count;
      squares[index] += surprise * surprise * (count - 1) / count;
    }
  }
  for (double& square : squares) square = square > 0 ? std::sqrt(square / count) : 1;
  return {convert(Tensor::of(shape, means), ElementType::Float32),
          convert(Tensor::of(shape, squares), ElementType::Float32)};
}

/// Zero for a regression.
std::int64_t classCountOf(const Dataset& data) {
  constexpr std::int64_t kMostUnnamedClasses = 20;
  if (!data.classNames.empty()) return std::ssize(data.classNames);
  if (data.targets.count() != data.size()) return 0;
  const std::vector<double> targets = toVector<double>(data.targets);
  if (std::ranges::any_of(targets, [](double target) { return target != std::floor(target); })) return 0;
  const std::set<double> distinct(targets.begin(), targets.end());
  if (data.isTable())
    return std::ssize(distinct) <= std::min(kMostUnnamedClasses, data.size() / 2) ? std::ssize(distinct) : 0;
  return *distinct.begin() >= 0 && *distinct.rbegin() < 1e5 ? std::llround(*distinct.rbegin()) + 1 : 0;
}

ValueId addDense(Builder& net, const std::string& name, ValueId x, std::int64_t inputs, std::int64_t outputs,
                 Random& random) {
  net.setScope('/' + name);
  return net.add("Gemm",
                 {x, net.weight(name + ".weight", freshWeights(outputs, inputs, random)),
                  net.weight(name + ".bias", Tensor::list(std::vector<float>(outputs)))},
                 {{"transB", std::int64_t{1}}});
}

}  // namespace

Model makeMlp(const Dataset& data, const Ints& hiddenWidths, std::int64_t seed) {
  if (data.inputs.size() != 1) failUsage("an MLP takes one input, but the data has {}", data.inputs.size());
  const std::int64_t classes = classCountOf(data);
  if (classes == 1) fail("every sample has the same target, so there is nothing to learn");
  Ints samples(data.size() - data.heldOut);
  std::iota(samples.begin(), samples.end(), 0);
  const Dim batch = Dim::named("batch");
  std::int64_t width = elementCount(sampleShapeOf(data.inputs.front().values));
  Model model = emptyModel("mlp", 17);
  Editor editor(model);
  Builder net(editor);
  const ValueId input = net.input("features", ElementType::Float32, {batch, width});
  Random random(seed);
  ValueId x = input;
  for (std::size_t layer = 0; layer < hiddenWidths.size(); ++layer) {
    x = net.add("Relu",
                {addDense(net, fmt::format("hidden{}", layer + 1), x, width, hiddenWidths[layer], random)});
    width = hiddenWidths[layer];
  }
  const std::int64_t outputs = classes > 0 ? classes : data.targets.count() / data.size();
  x = addDense(net, "output", x, width, outputs, random);
  if (classes > 0) {
    x = net.add("Softmax", {x});
  } else if (data.isTable()) {
    const FeatureSpread targets = spreadOf({.values = data.targets}, {outputs}, samples);
    net.setScope("/rescale");
    x = net.add("Add",
                {net.add("Mul", {x, net.constantNode(targets.deviations)}), net.constantNode(targets.means)});
  }
  net.output(x, classes > 0 ? "probabilities" : "prediction", {ElementType::Float32, Dims{batch, outputs}});

  if (data.isTable())
    addStandardizing(model, input, {std::ssize(data.featureNames)}, data.inputs.front(), samples);
  return model;
}

Ints parseHiddenWidths(std::string_view text) {
  constexpr std::size_t kMostLayers = 64;
  if (trimmed(text).empty()) return {};
  try {
    if (Ints widths = parseShape(text); widths.size() <= kMostLayers && std::ranges::count(widths, 0) == 0)
      return widths;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): that message speaks of shapes
  }
  failUsage("'{}' is not a list of layer widths such as 64, 32", text);
}

bool hasStandardizing(const Model& model) {
  return std::ranges::any_of(sortedNodes(model),
                             [&](NodeId id) { return model.node(id).name.starts_with(kStandardizingScope); });
}

void addStandardizing(Model& model, ValueId input, const Shape& sampleShape, const Dataset::Input& data,
                      std::span<const std::int64_t> samples) {
  if (hasStandardizing(model)) return;
  Editor editor(model);
  Builder net(editor);
  const ElementType type = std::ranges::find(model.graph().inputs, input, &Port::value)->declared.element;
  if (!isFloating(type)) failUsage("only an input of floats can be standardized");
  net.setScope(std::string(kStandardizingScope));
  // As Constant nodes, which are never trained.
  const auto fixed = [&](const Tensor& tensor) { return net.constantNode(convert(tensor, type)); };
  const FeatureSpread spread = spreadOf(data, sampleShape, samples);
  const std::vector<Use> readers = model.value(input).uses;
  const ValueId centered = net.add("Sub", {input, fixed(spread.means)});
  const ValueId standardized = net.add("Div", {centered, fixed(spread.deviations)});
  for (const Use use : readers) editor.setInput(use, standardized);
}

std::vector<std::string> namesIn(const Model& model, const std::string& key) {
  for (const Property& property : model.header().properties) {
    const nlohmann::json list =
        property.key == key ? nlohmann::json::parse(property.value, nullptr, false) : nullptr;
    if (list.is_array() && std::ranges::all_of(list, &nlohmann::json::is_string)) return list;
  }
  return {};
}

void setNames(Model& model, const std::string& key, const std::vector<std::string>& names) {
  Editor(model).setProperty(
      key, nlohmann::json(names).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace gw
