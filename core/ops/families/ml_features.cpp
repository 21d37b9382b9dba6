#include <cmath>
#include <map>

#include "core/ops/families/compose.h"
#include "core/ops/families/families.h"
#include "core/ops/families/ml_attributes.h"
#include "core/ops/families/numeric.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

void scaler(Execution& op) {
  const Compose compose(op);
  const Tensor x = convert(op.input(0), ElementType::Float32);
  const auto parameter = [&](const char* name, float fallback) {
    return Tensor::list(op.node().attributeOr(name, std::vector{fallback}));
  };
  compose.finish(0, compose("Mul", {compose("Sub", {x, parameter("offset", 0)}), parameter("scale", 1)}));
}

void imputer(Execution& op) {
  const Compose compose(op);
  const Tensor& x = op.input(0);
  const double missing = isFloating(x.type())
                             ? op.node().real("replaced_value_float", 0)
                             : static_cast<double>(op.node().integer("replaced_value_int64", 0));
  const Tensor isMissing =
      std::isnan(missing) ? compose("IsNaN", {x}) : compose("Equal", {x, scalarLike(x, missing)});
  compose.finish(
      0, compose(
             "Where",
             {isMissing,
              convert(listAmong(op.node(), {"imputed_value_floats", "imputed_value_int64s"}), x.type()), x}));
}

void normalizer(Execution& op) {
  const Compose compose(op);
  const Tensor x = convert(op.input(0), ElementType::Float32);
  const std::string kind = op.node().text("norm", "MAX");
  const Tensor norm = compose(kind == "MAX" ? "ReduceMax" : (kind == "L1" ? "ReduceL1" : "ReduceL2"),
                              {x, Tensor::list(Ints{-1})});
  compose.finish(
      0, compose("Where", {compose("Equal", {norm, Tensor::scalar(0.0F)}), x, compose("Div", {x, norm})}));
}

void binarizer(Execution& op) {
  const Compose compose(op);
  compose.finish(0, compose("Greater", {convert(op.input(0), ElementType::Float64),
                                        Tensor::scalar<double>(op.node().real("threshold", 0))}));
}

void inferFeatureExtractor(Inference& op) {
  if (!op.shapeOfRank(0, 1)) return;
  Dims shape = *op.shape(0);
  shape.back() = op.shape(1) ? product(*op.shape(1)) : Dim();
  if (shape.size() == 1) shape.insert(shape.begin(), 1);
  op.setShape(0, std::move(shape));
}

void featureExtractor(Execution& op) {
  const Compose compose(op);
  compose.finish(0, compose("Gather", {op.input(0), op.input(1)}, {{"axis", std::int64_t{-1}}}));
}

/// For each element, its place among the keys, or the number of keys if it is not one.
Ints placesAmong(const Tensor& keys, const Tensor& x) {
  const auto textsOf = [&](const Tensor& tensor) {
    if (keys.type() == ElementType::String)
      return std::vector(tensor.values<std::string>().begin(), tensor.values<std::string>().end());
    std::vector<std::string> texts;
    if (isFloating(keys.type())) {
      for (const double value : toVector<double>(tensor))
        texts.push_back(std::isnan(value) ? "nan" : fmt::format("{}", value + 0.0));
    } else {
      for (const std::int64_t value : toVector<std::int64_t>(tensor)) texts.push_back(std::to_string(value));
    }
    return texts;
  };
  std::map<std::string, std::int64_t> known;
  std::int64_t next = 0;
  for (const std::string& key : textsOf(keys)) known.emplace(key, next++);
  Ints places;
  for (const std::string& text : textsOf(x))
    places.push_back(known.contains(text) ? known[text] : keys.count());
  return places;
}

Tensor categoriesOf(const Node& node) {
  return listAmong(node, {"cats_int64s", "cats_strings"});
}

void inferOneHotEncoder(Inference& op) {
  if (!op.shape(0)) return;
  Dims shape = *op.shape(0);
  shape.emplace_back(categoriesOf(op.node()).count());
  op.setShape(0, std::move(shape));
}

void oneHotEncoder(Execution& op) {
  const Compose compose(op);
  const Tensor categories = categoriesOf(op.node());
  const Ints places = placesAmong(categories, op.input(0));
  if (!op.node().flag("zeros", true) && std::ranges::count(places, categories.count()) > 0)
    fail("a value is not among the categories");
  compose.finish(0, compose("OneHot", {Tensor::list(places), Tensor::scalar(categories.count()),
                                       Tensor::list<float>({0, 1})}));
}

Tensor encodedValuesOf(const Node& node) {
  return listAmong(node, {"values_int64s", "values_strings", "values_floats", "values_tensor"});
}

void labelEncoder(Execution& op) {
  const Compose compose(op);
  const Node& node = op.node();
  const Tensor keys = listAmong(node, {"keys_int64s", "keys_strings", "keys_floats", "keys_tensor"});
  const Tensor values = encodedValuesOf(node).reshaped({keys.count()});
  Tensor fallback = isFloating(values.type()) ? Tensor::scalar(node.real("default_float", -0.0F))
                                              : Tensor::scalar(node.integer("default_int64", -1));
  if (values.type() == ElementType::String) fallback = Tensor::scalar(node.text("default_string", "_Unused"));
  if (const auto* given = node.attribute<StoredTensorPtr>("default_tensor")) fallback = (*given)->tensor;
  const Tensor table = compose.concat({values, convert(fallback, values.type()).reshaped({1})}, 0);
  compose.finish(0, compose("Gather", {table, Tensor::list(placesAmong(keys, op.input(0)))}));
}

}  // namespace

void addMlFeatures(OperatorRegistry& ops) {
  addMlOperator(ops, "Scaler", {1}, withType(ElementType::Float32, sameShapeAsInput), scaler);
  addMlOperator(ops, "Imputer", {1}, sameShapeAsInput, imputer);
  addMlOperator(ops, "Normalizer", {1}, withType(ElementType::Float32, sameShapeAsInput), normalizer);
  addMlOperator(ops, "Binarizer", {1}, sameShapeAsInput, binarizer);
  addMlOperator(ops, "ArrayFeatureExtractor", {1}, inferFeatureExtractor, featureExtractor);
  addMlOperator(ops, "OneHotEncoder", {1}, withType(ElementType::Float32, inferOneHotEncoder), oneHotEncoder);
  addMlOperator(
      ops, "LabelEncoder", {2, 4},
      [](Inference& op) { op.set(0, {encodedValuesOf(op.node()).type(), op.facts(0).shape}); }, labelEncoder);
  // Its result is a list of maps, so it has no tensor facts. The engine carries it as the table that it
  // labels.
  addMlOperator(ops, "ZipMap", {1}, {}, [](Execution& op) { op.setOutput(0, op.input(0)); });
}

}  // namespace gw
