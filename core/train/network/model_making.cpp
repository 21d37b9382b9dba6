#include "core/train/network/model_making.h"

#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/graph/bindings.h"
#include "core/graph/builder.h"
#include "core/graph/traversal.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

constexpr std::string_view kStandardizingScope = "/standardize";

struct FeatureSpread {
  Tensor means;
  /// One for a feature that never varies.
  Tensor deviations;
};

FeatureSpread spreadOf(const Feed& feed, std::span<const std::int64_t> samples,
                       const std::vector<FeatureColumn>& columns = {}) {
  std::vector<float> means;
  std::vector<float> deviations;
  for (const RunningSpread& spread : spreadsOf(feed, samples)) {
    means.push_back(static_cast<float>(spread.mean));
    deviations.push_back(spread.squares > 0 ? static_cast<float>(std::sqrt(spread.squares / spread.count))
                                            : 1);
  }
  // A rare category would become a huge number.
  std::int64_t first = 0;
  for (const FeatureColumn& column : columns) {
    std::fill_n(means.begin() + first, column.categories.size(), 0);
    std::fill_n(deviations.begin() + first, column.categories.size(), 1);
    first += column.width();
  }
  return {Tensor::of(feed.sampleShape, means), Tensor::of(feed.sampleShape, deviations)};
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
  const std::int64_t classes = data.classCount();
  if (classes == 1)
    fail("every sample has the same target{}, so there is nothing to learn",
         data.isTable() ? fmt::format(" in the column '{}'", data.targetName) : "");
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
    const FeatureSpread targets =
        spreadOf({"", ElementType::Float32, {outputs}, {.values = data.targets}}, samples);
    net.setScope("/rescale");
    x = net.add("Add",
                {net.add("Mul", {x, net.constantNode(targets.deviations)}), net.constantNode(targets.means)});
  }
  net.output(x, classes > 0 ? "probabilities" : "prediction", {ElementType::Float32, Dims{batch, outputs}});

  if (!data.isTable()) return model;
  addStandardizing(model, input,
                   {"", ElementType::Float32, sampleShapeOf(data.inputs.front().values), data.inputs.front()},
                   data, samples);
  setDataUse(model, {.target = data.targetName, .columns = data.features});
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

void addStandardizing(Model& model, ValueId input, const Feed& feed, const Dataset& data,
                      std::span<const std::int64_t> samples) {
  if (hasStandardizing(model)) return;
  Editor editor(model);
  Builder net(editor);
  const ElementType type = std::ranges::find(model.graph().inputs, input, &Port::value)->declared.element;
  if (!isFloating(type)) failUsage("only an input of floats can be standardized");
  net.setScope(std::string(kStandardizingScope));
  // As Constant nodes, which are never trained.
  const auto fixed = [&](const Tensor& tensor) { return net.constantNode(convert(tensor, type)); };
  const FeatureSpread spread = spreadOf(feed, samples, data.features);
  const std::vector<Use> readers = model.value(input).uses;
  const ValueId centered = net.add("Sub", {input, fixed(spread.means)});
  const ValueId standardized = net.add("Div", {centered, fixed(spread.deviations)});
  for (const Use use : readers) editor.setInput(use, standardized);
}

}  // namespace gw
