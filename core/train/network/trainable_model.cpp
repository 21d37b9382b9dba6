#include "core/train/network/trainable_model.h"

#include <cmath>
#include <fnmatch.h>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/graph/editor.h"
#include "core/graph/traversal.h"
#include "core/ops/registry.h"
#include "core/ops/training_domain.h"
#include "core/ops/upgrades/upgrade.h"
#include "core/reduce/driver.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"
#include "core/train/network/rotary_constants.h"
#include "core/train/network/weight_roles.h"

namespace gw {
namespace {

ElementType narrowed(ElementType type) {
  return isFloating(type) ? ElementType::Float32 : type;
}

StoredTensorPtr narrowed(const StoredTensorPtr& stored) {
  const ElementType type = stored->tensor.type();
  return narrowed(type) == type ? stored : store(convert(stored->tensor, ElementType::Float32));
}

void computeInFloat32(Editor& editor) {
  const Model& model = editor.model();
  for (std::size_t index = 0; index < model.valueIdCount(); ++index) {
    if (const StoredTensorPtr weight = model.value(ValueId::at(index)).weight)
      editor.setWeight(ValueId::at(index), narrowed(weight));
  }
  for (const NodeId id : sortedNodes(model)) {
    Node node = model.node(id);
    bool changes = false;
    for (Attribute& attribute : node.attributes) {
      const Attribute::Content before = attribute.content;
      if (auto* tensor = std::get_if<StoredTensorPtr>(&attribute.content)) *tensor = narrowed(*tensor);
      if (auto* type = std::get_if<std::int64_t>(&attribute.content);
          type && (attribute.name == "to" || attribute.name == "dtype"))
        *type = static_cast<std::int64_t>(narrowed(static_cast<ElementType>(*type)));
      changes = changes || attribute.content != before;
    }
    if (changes) editor.replace(id, std::move(node));
  }
  for (std::size_t index = 0; index < model.graph().inputs.size(); ++index) {
    const TensorType& declared = model.graph().inputs[index].declared;
    editor.declare(PortSide::Input, index, {narrowed(declared.element), declared.shape});
  }
}

/// Keeps the first output of floats, and forgets what the file declares about shapes that are going to
/// change.
void keepOneOutput(Editor& editor, std::vector<std::string>& notes) {
  const Graph& graph = editor.model().graph();
  const auto found =
      std::ranges::find_if(graph.outputs, [](const Port& port) { return isFloating(port.declared.element); });
  if (found == graph.outputs.end()) failUnsupported("it has no output of floats to train on");
  const Port kept{found->value, {ElementType::Float32, found->declared.shape}};
  if (graph.outputs.size() > 1)
    notes.push_back(fmt::format("Only the output '{}' is trained on.", editor.value(kept.value).name));
  editor.removePorts(PortSide::Output);
  editor.addPort(PortSide::Output, kept);
  editor.setNotes(Model::kMainGraph, {.name = graph.name, .extras = graph.extras});
}

void allowTrainingOperators(Editor& editor) {
  ModelHeader header = editor.model().header();
  header.irVersion = std::max<std::int64_t>(header.irVersion, 8);
  header.trainingSections.clear();
  editor.setHeader(header);
  editor.setOpset(kTrainingDomain, kTrainingOpset);
  // Gradients need Where and Expand.
  if (versionOf(header.opsets, "") >= kOldestOpset) raiseOpset(editor, 9);
}

/// From opset 20, GELUs and norms that were exported as formulas become single nodes, whose gradients take
/// far fewer passes.
Model withFusedOperators(const Model& model) {
  Model raised = model;
  try {
    Editor editor(raised);
    raiseOpset(editor, 20);
  } catch (const Error&) {
    return model;
  }
  return raised;
}

/// An input's default that is not trained is a constant here, which shapes may depend on.
void freezeDefault(Editor& editor, ValueId input) {
  const ValueId constant = editor.addValue(Model::kMainGraph, editor.value(input).name + ".default");
  editor.setWeight(constant, editor.value(input).weight);
  for (const Use use : std::vector(editor.value(input).uses)) editor.setInput(use, constant);
}

double drawWeight(const Trainable& trainable, Random& random) {
  switch (trainable.role) {
    case Trainable::Role::Weight:
      return random.uniform(-1, 1) * std::sqrt(3 / static_cast<double>(trainable.fanIn));
    case Trainable::Role::Embedding:
    case Trainable::Role::Token:
      return 0.02 * random.normal();
    case Trainable::Role::Scale:
    case Trainable::Role::RunningVariance:
      return 1;
    case Trainable::Role::Slope:
      return 0.25;
    default:
      return 0;
  }
}

}  // namespace

bool Trainable::isNamedBy(const std::string& pattern) const {
  return std::ranges::any_of(std::array{name, layer}, [&](const std::string& text) {
    return text == pattern || fnmatch(pattern.c_str(), text.c_str(), 0) == 0 ||
           fnmatch((pattern + ".*").c_str(), text.c_str(), 0) == 0;
  });
}

bool Trainable::isFrozenBy(const TrainingSettings& settings) const {
  return std::ranges::any_of(settings.frozen,
                             [this](const std::string& pattern) { return isNamedBy(pattern); });
}

TrainableModel::TrainableModel(const Model& opened, const Progress& progress, bool followsVersion1)
    : stored(opened) {
  if (versionOf(opened.header().opsets, kTrainingDomain))
    failUsage("it is a training graph already; open the model that it was made from");
  if (const std::int64_t count = followsVersion1 ? 0 : storeConstantWeights(stored); count > 0)
    notes.push_back(fmt::format("Weights in Constant nodes are trained, and saved as initializers: {}.",
                                formatCount(count)));
  if (const std::int64_t copies = untieEqualWeights(stored); copies > 0)
    notes.push_back(
        fmt::format("Weights that layers shared only because they were equal are trained apart: {}.",
                    formatCount(copies)));
  Model prepared = stored;
  Editor preparing(prepared);
  allowTrainingOperators(preparing);
  keepOneOutput(preparing, notes);
  forward = reduce(withFusedOperators(prepared), {inliningSet(), deadCodeSet()}, {.level = Level::Essential},
                   {.progress = progress})
                .model;
  Editor editor(forward);
  computeInFloat32(editor);
  trainables = findTrainables(forward, stored,
                              followsVersion1 ? std::set<ValueId>() : rotaryConstantsOf(forward), notes);
  if (std::ranges::all_of(trainables, &Trainable::isStatistic))
    failUnsupported("it has no weights to train, which would be arrays of floats that a layer reads");
  for (const Port& port : forward.graph().inputs) {
    if (!forward.value(port.value).weight) {
      dataInputs.push_back(port);
    } else if (std::ranges::count(trainables, port.value, &Trainable::value) == 0) {
      freezeDefault(editor, port.value);
    }
  }
  if (dataInputs.empty()) failUnsupported("it has no input for data");
  for (const Trainable& trainable : trainables) {
    const Value& value = forward.value(trainable.value);
    if (!value.isInput)
      editor.addPort(PortSide::Input,
                     {trainable.value, {ElementType::Float32, toDims(value.weight->tensor.shape())}});
  }
}

std::optional<std::int64_t> TrainableModel::exportedBatch() const {
  const std::optional<Dims>& shape = dataInputs.front().declared.shape;
  return shape && !shape->empty() && shape->front().number() > 0 ? shape->front().number() : std::nullopt;
}

NodeId lastOperationBefore(const Model& model, ValueId value) {
  NodeId id = model.value(value).producer;
  const auto onlyMoves = [&](const Node& node) {
    return node.input(0) &&
           (operatorOf(model, node).isA(classes::kReshaping) || node.is("Transpose") || node.is("Cast"));
  };
  while (id && onlyMoves(model.node(id))) id = model.value(model.node(id).input(0)).producer;
  return id;
}

std::vector<std::string> weightsUpTo(const std::vector<Trainable>& trainables, const std::string& layer) {
  const auto last = std::find_if(trainables.rbegin(), trainables.rend(),
                                 [&](const Trainable& one) { return one.isNamedBy(layer); });
  if (last == trainables.rend()) failUsage("there is no layer or weight '{}' to freeze", layer);
  std::vector<std::string> names;
  std::transform(trainables.begin(), last.base(), std::back_inserter(names),
                 [](const Trainable& one) { return one.name; });
  return names;
}

NamedTensors TrainableModel::copyOfWeights() const {
  NamedTensors weights;
  for (const Trainable& trainable : trainables) {
    const Tensor& own = forward.value(trainable.value).weight->tensor;
    weights[trainable.name] = Tensor::copyOf(own.type(), own.shape(), own.bytes());
  }
  return weights;
}

NamedTensors TrainableModel::randomWeights(std::int64_t seed) const {
  NamedTensors weights = copyOfWeights();
  Random random(Random(seed).bits());
  for (const Trainable& trainable : trainables) {
    for (float& number : weights.at(trainable.name).writable<float>())
      number = static_cast<float>(drawWeight(trainable, random));
  }
  return weights;
}

Model TrainableModel::storedWith(const NamedTensors& weights) const {
  Model model = stored;
  Editor editor(model);
  for (const Trainable& trainable : trainables) {
    const Tensor& trained = weights.at(trainable.name);
    const StoredTensor& old = *stored.value(trainable.value).weight;
    if (trained == forward.value(trainable.value).weight->tensor) continue;
    Tensor tensor = Tensor::allocate(old.tensor.type(), old.tensor.shape());
    convertInto(trained, tensor);
    if (!isFinite(tensor)) fail("'{}' has grown too large for {}", trainable.name, nameOf(tensor.type()));
    editor.setWeight(trainable.value, std::make_shared<const StoredTensor>(
                                          StoredTensor{std::move(tensor), old.storage, old.extras}));
  }
  return model;
}

}  // namespace gw
