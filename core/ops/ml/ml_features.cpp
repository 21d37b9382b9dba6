#include <cmath>
#include <map>
#include <numeric>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/ml/ml_attributes.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

Step scaler(const Preparation& node) {
  const Tensor offset = Tensor::list(node.valueOr("offset", std::vector{0.0F}));
  const Tensor scale = Tensor::list(node.valueOr("scale", std::vector{1.0F}));
  return [=](Execution& op) {
    const Compose compose(op);
    compose.finish(
        0, compose("Mul", {compose("Sub", {convert(op.input(0), ElementType::Float32), offset}), scale}));
  };
}

Step imputer(const Preparation& node) {
  const double missing = isFloating(node.type(0)) ? node.real("replaced_value_float")
                                                  : static_cast<double>(node.integer("replaced_value_int64"));
  const Tensor imputed =
      convert(listAmong(node.node(), {"imputed_value_floats", "imputed_value_int64s"}), node.type(0));
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor& x = op.input(0);
    const Tensor isMissing =
        std::isnan(missing) ? compose("IsNaN", {x}) : compose("Equal", {x, scalarLike(x, missing)});
    compose.finish(0, compose("Where", {isMissing, imputed, x}));
  };
}

Step normalizer(const Preparation& node) {
  const std::string kind = node.text("norm");
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor x = convert(op.input(0), ElementType::Float32);
    const Tensor norm = compose(kind == "MAX" ? "ReduceMax" : (kind == "L1" ? "ReduceL1" : "ReduceL2"),
                                {x, Tensor::list(Ints{-1})});
    compose.finish(
        0, compose("Where", {compose("Equal", {norm, Tensor::scalar(0.0F)}), x, compose("Div", {x, norm})}));
  };
}

Step binarizer(const Preparation& node) {
  const Tensor threshold = Tensor::scalar<double>(node.real("threshold"));
  return [=](Execution& op) {
    const Compose compose(op);
    compose.finish(0, compose("Greater", {convert(op.input(0), ElementType::Float64), threshold}));
  };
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

Step oneHotEncoder(const Preparation& node) {
  const Tensor categories = categoriesOf(node.node());
  const bool allowsOthers = node.flag("zeros");
  return [=](Execution& op) {
    const Compose compose(op);
    const Ints places = placesAmong(categories, op.input(0));
    if (!allowsOthers && std::ranges::count(places, categories.count()) > 0)
      fail("a value is not among the categories");
    compose.finish(0, compose("OneHot", {Tensor::list(places), Tensor::scalar(categories.count()),
                                         Tensor::list<float>({0, 1})}));
  };
}

Tensor encodedValuesOf(const Node& node) {
  return listAmong(node, {"values_int64s", "values_strings", "values_floats", "values_tensor"});
}

Step labelEncoder(const Preparation& node) {
  const Tensor keys = listAmong(node.node(), {"keys_int64s", "keys_strings", "keys_floats", "keys_tensor"});
  const Tensor values = encodedValuesOf(node.node()).reshaped({keys.count()});
  Tensor fallback = isFloating(values.type()) ? Tensor::scalar(node.real("default_float"))
                                              : Tensor::scalar(node.integer("default_int64"));
  if (values.type() == ElementType::String) fallback = Tensor::scalar(node.text("default_string"));
  if (const auto* given = node.find<StoredTensorPtr>("default_tensor")) fallback = (*given)->tensor;
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor table = compose.concat({values, convert(fallback, values.type()).reshaped({1})}, 0);
    compose.finish(0, compose("Gather", {table, Tensor::list(placesAmong(keys, op.input(0)))}));
  };
}

/// Maps either way between two lists, by the type of its input.
Step mapCategories(const Preparation& node, const Tensor& texts, const Tensor& numbers) {
  const bool readsText = node.type(0) == ElementType::String;
  const Tensor fallback = readsText ? Tensor::list(Ints{node.integer("default_int64")})
                                    : Tensor::list(std::vector{node.text("default_string")});
  if (texts.count() != numbers.count()) fail("its two lists differ in length");
  return [=](Execution& op) {
    const Compose compose(op);
    compose.finish(0,
                   compose("Gather", {compose.concat({readsText ? numbers : texts, fallback}, 0),
                                      Tensor::list(placesAmong(readsText ? texts : numbers, op.input(0)))}));
  };
}

void inferCategoryMapper(Inference& op) {
  if (op.type(0) != ElementType::Undefined)
    op.setType(0, op.type(0) == ElementType::String ? ElementType::Int64 : ElementType::String);
  sameShapeAsInput(op);
}

Step numberClasses(const Preparation& node) {
  const Tensor texts = listAmong(node.node(), {"classes_strings"});
  Ints numbers(texts.count());
  std::iota(numbers.begin(), numbers.end(), 0);
  return mapCategories(node, texts, Tensor::list(numbers));
}

void inferFeatureVectorizer(Inference& op) {
  const Dims widths = toDims(op.list("inputdimensions"));
  if (std::ssize(widths) != op.inputCount())
    fail("inputdimensions has {} entries for {} inputs", widths.size(), op.inputCount());
  const Dim rows = op.shapeOfRank(0, 1) && op.shape(0)->size() == 1 ? 1 : op.size(0, 0);
  op.set(0, {ElementType::Float32, Dims{rows, std::accumulate(widths.begin(), widths.end(), Dim(0))}});
}

/// Each input's rows are cut or filled with zeros to their stated width.
Step featureVectorizer(const Preparation& node) {
  return [widths = node.list("inputdimensions"), rows = node.outputShape()[0]](Execution& op) {
    const Compose compose(op);
    std::vector<Tensor> parts(op.inputCount());
    for (int input = 0; input < op.inputCount(); ++input) {
      const std::int64_t width = op.input(input).count() / std::max<std::int64_t>(rows, 1);
      parts[input] = compose("Pad", {convert(op.input(input), ElementType::Float32).reshaped({rows, width}),
                                     Tensor::list(Ints{0, 0, 0, widths[input] - width})});
    }
    compose.finish(0, compose.concat(parts, 1));
  };
}

}  // namespace

void addMlFeatures(OperatorRegistry& ops) {
  const Family ml = mlFamily(ops);
  const ShapeRule asFloats = withType(ElementType::Float32, sameShapeAsInput);
  ml.add("Scaler", {1}, {.attributes = "offset scale: floats?", .shapeRule = asFloats, .kernel = scaler});
  ml.add("Imputer", {1},
         {.attributes = "imputed_value_floats: floats?, imputed_value_int64s: ints?, "
                        "replaced_value_float = 0.0, replaced_value_int64 = 0",
          .shapeRule = sameShapeAsInput,
          .kernel = imputer});
  ml.add("Normalizer", {1}, {.attributes = "norm = 'MAX'", .shapeRule = asFloats, .kernel = normalizer});
  ml.add("Binarizer", {1},
         {.attributes = "threshold = 0.0", .shapeRule = sameShapeAsInput, .kernel = binarizer});
  ml.add("ArrayFeatureExtractor", {1},
         {.inputs = "x indices", .shapeRule = inferFeatureExtractor, .kernel = featureExtractor});
  ml.add("OneHotEncoder", {1},
         {.attributes = "cats_int64s: ints?, cats_strings: strings?, zeros = 1",
          .shapeRule = withType(ElementType::Float32, inferOneHotEncoder),
          .kernel = oneHotEncoder});
  ml.add("FeatureVectorizer", {1},
         {.inputs = "parts...",
          .attributes = "inputdimensions: ints?",
          .shapeRule = inferFeatureVectorizer,
          .kernel = featureVectorizer});
  const Family mappers = mlFamily(ops, "default_int64 = -1, default_string = '_Unused'");
  mappers.add("CategoryMapper", {1},
              {.attributes = "cats_int64s: ints?, cats_strings: strings?",
               .shapeRule = inferCategoryMapper,
               .kernel = [](const Preparation& node) {
                 return mapCategories(node, listAmong(node.node(), {"cats_strings"}),
                                      listAmong(node.node(), {"cats_int64s"}));
               }});
  mappers.add(
      "LabelEncoder", {1},
      {.attributes = "classes_strings: strings?", .shapeRule = inferCategoryMapper, .kernel = numberClasses});
  ml.add(
      "LabelEncoder", {2, 4},
      {.attributes = "keys_floats values_floats: floats?, keys_int64s values_int64s: ints?, "
                     "keys_strings values_strings: strings?, keys_tensor values_tensor default_tensor: "
                     "tensor? since 4, "
                     "default_float = -0.0, default_int64 = -1, default_string = '_Unused'",
       .shapeRule = [](Inference& op) { op.set(0, {encodedValuesOf(op.node()).type(), op.facts(0).shape}); },
       .kernel = labelEncoder});
  // Its result is a list of maps, so it has no tensor facts. The engine carries it as the table that it
  // labels.
  ml.add("ZipMap", {1},
         {.attributes = "classlabels_int64s: ints?, classlabels_strings: strings?",
          .kernel = [](Execution& op) { op.setOutput(0, op.input(0)); }});
}

}  // namespace gw
