#include "core/data/data_use.h"

#include "core/base/json_fields.h"
#include "core/base/table.h"
#include "core/graph/editor.h"

namespace gw {
namespace {

constexpr const char* kDataUseKey = "data_use";
constexpr std::string_view kDataUseFormat = "graphwright-data-use";

void describe(JsonFields& root, DataUse& use) {
  std::string format(kDataUseFormat);
  std::int64_t version = DataUse::kVersion;
  root.value("format", format);
  root.value("version", version);
  root.value("loss", use.loss);
  root.value("classes_first", use.classesComeFirst);
  root.value("target", use.target);
  root.objects("columns", use.columns, Table::kMostCells, [](JsonFields& fields, FeatureColumn& column) {
    fields.value("name", column.name);
    fields.value("categories", column.categories);
  });
  root.value("fills", use.fills);
  root.value("image_shape", use.imageShape);
  root.value("mean", use.mean);
  root.value("std", use.deviation);
}

Shape declaredSampleShape(const TensorType& type) {
  Shape shape;
  for (std::size_t axis = 1; type.shape && axis < type.shape->size(); ++axis)
    shape.push_back((*type.shape)[axis].number().value_or(0));
  return shape;
}

}  // namespace

DataUse dataUseOf(const Model& model) {
  DataUse use;
  const std::vector<Property>& properties = model.header().properties;
  const auto found = std::ranges::find(properties, kDataUseKey, &Property::key);
  if (found == properties.end()) {
    for (const std::string& name : namesIn(model, kFeaturesKey)) use.columns.push_back({name});
    return use;
  }
  explainFailure([] { return fmt::format("the model's metadata '{}'", kDataUseKey); },
                 [&] {
                   const Json root = parseJson(found->value);
                   requireFormat(root, kDataUseFormat, DataUse::kVersion, "description of data");
                   JsonFields::read(root, [&](JsonFields& fields) { describe(fields, use); });
                   elementCount(use.imageShape);
                 });
  return use;
}

void setDataUse(Model& model, DataUse use) {
  Editor(model).setProperty(kDataUseKey, JsonFields::write([&](JsonFields& root) { describe(root, use); }));
}

DataNeeds dataNeedsOf(const Model& model) {
  const Graph& graph = model.graph();
  const std::vector<Port> inputs = model.requiredInputs();
  const auto output =
      std::ranges::find_if(graph.outputs, [](const Port& port) { return isFloating(port.declared.element); });
  DataUse use = dataUseOf(model);
  return {.input = inputs.empty() ? Shape() : declaredSampleShape(inputs.front().declared),
          .output = output == graph.outputs.end() ? Shape() : declaredSampleShape(output->declared),
          .usualInput = std::move(use.imageShape),
          .columns = std::move(use.columns),
          .target = std::move(use.target),
          .hasFills = !use.fills.empty()};
}

std::vector<std::string> namesIn(const Model& model, const std::string& key) {
  for (const Property& property : model.header().properties) {
    const Json list = property.key == key ? Json::parse(property.value, nullptr, false) : nullptr;
    if (list.is_array() && std::ranges::all_of(list, &Json::is_string)) return list;
  }
  return {};
}

void setNames(Model& model, const std::string& key, const std::vector<std::string>& names) {
  Editor(model).setProperty(key, Json(names).dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace gw
