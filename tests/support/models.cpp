#include "tests/support/models.h"

#include <fstream>

#include <QDir>

#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/onnx/model_file.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/run/executor.h"
#include "core/tensor/convert.h"

namespace gw::testing {

std::string withHeader(const std::string& graph, int opset, int irVersion) {
  return fmt::format("<ir_version: {}, opset_import: [\"\": {}, \"local\": 1]>\n{}", irVersion, opset, graph);
}

Model modelOf(const std::string& graph, int opset, int irVersion) {
  return parseModel(withHeader(graph, opset, irVersion));
}

QString listing(const Model& model, GraphId graph) {
  const auto names = [&](const std::vector<ValueId>& values) {
    return join(values, ", ", [&](ValueId id) { return id ? model.value(id).name : std::string(); });
  };
  return QString::fromStdString(join(sortedNodes(model, graph), "; ", [&](NodeId id) {
    const Node& node = model.node(id);
    std::string text = fmt::format("{} = {}({})", names(node.outputs), node.opType, names(node.inputs));
    for (const GraphId subgraph : node.subgraphs())
      text += fmt::format(" {{{}}}", listing(model, subgraph).toStdString());
    return text;
  }));
}

QString outline(const Model& model) {
  return QString::fromStdString(join(sortedNodes(model), "; ", [&](NodeId id) {
    const Node& node = model.node(id);
    std::string text = node.opType;
    for (const Attribute& attribute : node.attributes) {
      if (const auto* number = std::get_if<std::int64_t>(&attribute.content))
        text += fmt::format(" {}={}", attribute.name, *number);
      if (const auto* list = std::get_if<Ints>(&attribute.content))
        text += fmt::format(" {}={}", attribute.name, formatElements(Tensor::list(*list), 12));
    }
    for (const ValueId input : node.inputs) {
      if (input && model.value(input).weight)
        text += ' ' + formatElements(model.value(input).weight->tensor, 12);
    }
    return text;
  }));
}

QString nearMisses(const Model& model, const ReduceOptions& options) {
  QStringList reasons;
  for (const auto& [node, misses] : reduce(model, standardSets(), options).nearMisses) {
    for (const NearMiss& miss : misses) reasons << QString::fromStdString(miss.rule + ": " + miss.reason);
  }
  reasons.sort();
  return reasons.join('\n');
}

Model reduced(const Model& model, const ReduceOptions& options) {
  const Derivation reduction = reduce(model, standardSets(), options);
  if (!reduction.warnings.empty()) fail("{}", reduction.warnings.front());
  return parseModel(serializeModel(reduction.model));
}

ValueId valueNamed(const Model& model, const std::string& name) {
  for (std::size_t index = 0; index < model.valueIdCount(); ++index) {
    if (model.value(ValueId::at(index)).name == name) return ValueId::at(index);
  }
  fail("there is no value '{}'", name);
}

QString describe(const Tensor& tensor) {
  return QString::fromStdString(fmt::format("{} {} {}", nameOf(tensor.type()), formatShape(tensor.shape()),
                                            formatElements(tensor, 40)));
}

std::vector<Tensor> run(const Model& model, const std::vector<Tensor>& inputs) {
  NamedTensors named;
  for (std::size_t index = 0; index < inputs.size(); ++index)
    named[model.value(model.graph().inputs[index].value).name] = inputs[index];
  const NamedTensors results = Executor(model).run(named);
  std::vector<Tensor> outputs;
  for (const Port& port : model.graph().outputs) outputs.push_back(results.at(model.value(port.value).name));
  return outputs;
}

QString errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return QString::fromUtf8(error.what());
  }
  return "no error";
}

std::filesystem::path Scratch::path(const std::string& name) const {
  return std::filesystem::path(folder_.path().toStdString()) / name;
}

std::filesystem::path Scratch::write(const std::string& name, const std::string& content) const {
  create_directories(path(name).parent_path());
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string Scratch::read(const std::string& name) const {
  return std::string(MappedFile(path(name)).bytes());
}

QString Scratch::contents() const {
  return QDir(folder_.path())
      .entryList(QDir::AllEntries | QDir::NoDotAndDotDot | QDir::Hidden, QDir::Name)
      .join(' ');
}

}  // namespace gw::testing
