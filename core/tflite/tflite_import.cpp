#include "core/tflite/tflite_import.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/ops/fact_table.h"
#include "core/tensor/convert.h"
#include "core/tflite/translation.h"

namespace gw {
namespace {

using tflite::Translation;

/// The batch is what the file was converted with, as it is in TensorFlow Lite until someone resizes it.
TensorType declaredTypeOf(const TfliteFile::Entry& entry) {
  Dims shape = toDims(entry.shape);
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    if (entry.signature[axis] < 0) shape[axis] = Dim();
  }
  return {entry.type, shape};
}

class TfliteImporter {
 public:
  explicit TfliteImporter(const TfliteFile& file) : file_(file), tensors_{file.tensors} {
    tflite::addLayers(translators_);
    tflite::addArithmetic(translators_);
    tflite::addMovement(translators_);
  }

  Model run(const Progress& progress) {
    const bool needsGelu = std::ranges::count(file_.operations, "GELU", &TfliteFile::Operation::name) > 0;
    editor_.setHeader({.irVersion = needsGelu ? 9 : 8,
                       .opsets = {{"", needsGelu ? 20 : 18}},
                       .producerName = kTfliteProducer,
                       .description = file_.description});
    nameTensors();
    for (const std::int64_t input : file_.inputs) {
      claim(input);
      editor_.addPort(PortSide::Input, {tensors_.values[input], declaredTypeOf(file_.tensors[input])});
    }
    for (const TfliteFile::Operation& operation : file_.operations) {
      progress.report(static_cast<double>(&operation - file_.operations.data()) /
                      static_cast<double>(file_.operations.size()));
      std::ranges::for_each(operation.outputs, [this](std::int64_t output) { claim(output); });
      if (!widensWeights(operation) && !translate(operation)) keepOpaque(operation);
      editor_.takeChanges();
    }
    editor_.setNotes(Model::kMainGraph, {.name = file_.name.empty() ? "main" : file_.name,
                                         .annotations = std::move(annotations_)});
    addOutputs(progress);
    return std::move(model_);
  }

 private:
  /// Ports come first, so that they keep their names where others share them.
  void nameTensors() {
    tensors_.values.resize(file_.tensors.size());
    Ints all(file_.tensors.size());
    std::iota(all.begin(), all.end(), 0);
    for (const Ints* indices : {&file_.inputs, &file_.outputs, &std::as_const(all)}) {
      for (const std::int64_t index : *indices) {
        std::string& name = tensors_.entries[index].name;
        if (name.empty()) name = fmt::format("tensor_{}", index);
        if (!tensors_.values[index]) tensors_.values[index] = editor_.addValue(Model::kMainGraph, name);
      }
    }
  }

  void claim(std::int64_t index) {
    const TfliteFile::Entry& entry = tensors_.entries[index];
    if (entry.isStored() || model_.value(tensors_.values[index]).isDefined() ||
        !written_.insert(index).second)
      fail("is damaged: the tensor '{}' gets its values twice", entry.name);
  }

  /// TensorFlow Lite computes in float32 with weights that are stored as float16.
  bool widensWeights(const TfliteFile::Operation& operation) {
    if (operation.isCustom || operation.name != "DEQUANTIZE" || operation.inputs.size() != 1 ||
        operation.outputs.size() != 1 || operation.inputs[0] < 0)
      return false;
    const TfliteFile::Entry& from = tensors_.entries[operation.inputs[0]];
    TfliteFile::Entry& to = tensors_.entries[operation.outputs[0]];
    if (!from.isStored() || from.type != ElementType::Float16 || to.type != ElementType::Float32 ||
        from.shape != to.shape)
      return false;
    const auto [known, isNew] = widened_.try_emplace({from.bytes.data(), from.bytes.size()});
    if (isNew) known->second = convert(Tensor::copyOf(from.type, from.shape, from.bytes), to.type);
    to.bytes = known->second.bytes();
    return true;
  }

  bool translate(const TfliteFile::Operation& operation) {
    const auto found = translators_.find(operation.name);
    if (operation.isCustom || found == translators_.end()) return false;
    std::vector<ValueId> before;
    for (const std::int64_t output : operation.outputs) before.push_back(tensors_.values[output]);
    try {
      Translation translation(editor_, tensors_, operation);
      found->second(translation);
      Translation::require(std::ranges::all_of(operation.outputs, [&](std::int64_t output) {
        return model_.value(tensors_.values[output]).isDefined();
      }));
      return true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unsupported) throw;
      editor_.rollBack();
      for (std::size_t index = 0; index < before.size(); ++index)
        tensors_.values[operation.outputs[index]] = before[index];
      return false;
    }
  }

  void keepOpaque(const TfliteFile::Operation& operation) {
    Translation translation(editor_, tensors_, operation);
    Node node = translation.draft(operation.name, {});
    node.domain = kTfliteDomain;
    for (std::size_t operand = 0; operand < operation.inputs.size(); ++operand)
      node.inputs.push_back(translation.has(operand) ? translation.raw(operand) : ValueId());
    for (const std::int64_t output : operation.outputs) {
      const ValueId id = node.outputs.emplace_back(tensors_.values[output]);
      annotations_.push_back({model_.value(id).name, {id, declaredTypeOf(file_.tensors[output])}});
    }
    if (!versionOf(model_.header().opsets, kTfliteDomain)) editor_.setOpset(kTfliteDomain, 1);
    editor_.addNode(std::move(node));
  }

  void addOutputs(const Progress& progress) {
    const TfliteFile::Operation reading{.name = "the list of outputs", .inputs = file_.outputs};
    Translation translation(editor_, tensors_, reading);
    for (std::size_t index = 0; index < file_.outputs.size(); ++index) translation.raw(index);
    // The file's own shapes are placeholders wherever a size may change.
    const FactTable facts = FactTable::trustingDeclarations(model_, {}, progress.slice(1, 1));
    for (const std::int64_t output : file_.outputs) {
      TensorType type = declaredTypeOf(file_.tensors[output]);
      const std::optional<Dims>& inferred = facts.of(tensors_.values[output]).shape;
      if (inferred && toNumbers(*inferred)) type.shape = inferred;
      editor_.addPort(PortSide::Output, {tensors_.values[output], std::move(type)});
    }
  }

  const TfliteFile& file_;
  tflite::Translators translators_;
  Translation::Tensors tensors_;
  std::set<std::int64_t> written_;
  std::map<std::pair<const char*, std::size_t>, Tensor> widened_;
  std::vector<Annotation> annotations_;
  Model model_;
  Editor editor_{model_};
};

}  // namespace

Model importTflite(std::string_view content, const Progress& progress) {
  return TfliteImporter(TfliteFile(content)).run(progress);
}

}  // namespace gw
