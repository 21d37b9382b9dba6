#include "core/firmware/lowering.h"

#include "core/base/text.h"
#include "core/graph/traversal.h"

namespace gw::firmware {
namespace {

const Lowerers& lowerers() {
  static const Lowerers kAll = [] {
    Lowerers all;
    for (const auto add : {addLayers, addPools, addArithmetic, addRows, addMovement}) add(all);
    return all;
  }();
  return kAll;
}

bool isHeldType(ElementType type) {
  return type == ElementType::Float32 || type == ElementType::Int8 || type == ElementType::UInt8;
}

class ProgramWriter {
 public:
  ProgramWriter(const Model& model, const FactTable& facts) : model_(model), facts_(facts) {}

  Program write(const std::vector<NodeId>& order, const Progress& progress) {
    for (const Port& port : model_.requiredInputs()) addInput(port);
    for (const LayerStep& step : layerStepsOf(model_, facts_, order)) {
      progress.throwIfCancelled();
      addStep(step);
    }
    if (!missing_.empty()) failUnsupported("firmware has no kernel for {}", join(missing_, ", "));
    for (const Port& port : model_.graph().outputs) addOutput(port);
    return std::move(code_.program);
  }

 private:
  Shape fixedShapeOf(ValueId id) const {
    const std::optional<Dims>& shape = facts_.of(id).shape;
    if (shape && toNumbers(*shape)) return *toNumbers(*shape);
    const std::vector<std::string> open = namedDims({facts_.of(id).tensorType()});
    if (open.empty())
      failUnsupported("the size of '{}' is known only when the model runs", model_.value(id).name);
    failUsage("firmware needs every size fixed, but '{}' is {}; bind or fix {}", model_.value(id).name,
              formatDims(*shape), join(open, ", "));
  }

  FirmwarePort portOf(const Port& port) {
    const ElementType type = facts_.of(port.value).type;
    if (!isHeldType(type))
      failUnsupported("firmware takes and gives float32, int8 and uint8, but '{}' is {}",
                      model_.value(port.value).name, nameOf(type));
    code_.value = port.value;
    return {port.value, type, {}, quantizationOfPort(model_, {port.value, {type}})};
  }

  /// Between the bytes of a uint8 and those of the int8 that it is held as.
  View withOtherSign(const View& view) {
    std::vector<std::int8_t> table(256);
    for (std::size_t at = 0; at < table.size(); ++at) table[at] = static_cast<std::int8_t>(at);
    return code_.lookedUp(view, table);
  }

  void addInput(const Port& port) {
    FirmwarePort& input = code_.program.inputs.emplace_back(portOf(port));
    const Shape shape = fixedShapeOf(port.value);
    input.view = code_.fresh(input.type == ElementType::Float32 ? input.type : ElementType::Int8, shape,
                             plainOrder(std::ssize(shape)));
    views_[port.value] = input.type == ElementType::UInt8 ? withOtherSign(input.view) : input.view;
  }

  void addOutput(const Port& port) {
    FirmwarePort& output = code_.program.outputs.emplace_back(portOf(port));
    const std::optional<Tensor>& constant = facts_.of(port.value).constant;
    if (!views_.contains(port.value) && !constant)
      failUnsupported("the output '{}' depends on no input", model_.value(port.value).name);
    const View view = constant ? View::of(asHeld(*constant)) : views_.at(port.value);
    code_.node = model_.value(port.value).producer;
    output.view = view.storage < 0 ? code_.copied(view, plainOrder(view.rank()))
                                   : code_.dense(view, plainOrder(view.rank()));
    if (output.type == ElementType::UInt8) output.view = withOtherSign(output.view);
  }

  /// Before any table is made for them.
  void requireUsableTensors(const LayerStep& step) const {
    for (const ValueId input : model_.node(step.node).inputs)
      Step::require(!input || facts_.of(input).shape, "an input is of an unknown kind");
    for (const ValueId result : step.results) {
      if (result) Assembler::requireHoldable(facts_.of(result).type, fixedShapeOf(result));
    }
  }

  /// Gives why it cannot, or nothing. A failed attempt leaves no trace.
  std::optional<std::string> attempt(const LayerStep& step, const Lowerer& lowerer, bool inIntegers) {
    Program& program = code_.program;
    const std::size_t calls = program.calls.size();
    const std::vector<Storage> storages = program.storages;
    try {
      requireUsableTensors(step);
      Step own(code_, model_, facts_, step, views_, inIntegers);
      const std::vector<View> results = lowerer(own);
      for (std::size_t index = 0; index < step.results.size(); ++index) {
        Step::require(!step.results[index] || index < results.size(),
                      "more results than the first are asked for");
        if (step.results[index]) views_[step.results[index]] = results[index];
      }
      return std::nullopt;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unsupported) throw;
      program.calls.resize(calls);
      program.storages = storages;
      return error.what();
    }
  }

  void addStep(const LayerStep& step) {
    const Node& node = model_.node(step.node);
    if (facts_.contradictions().contains(step.node))
      fail("{}: {}", model_.describe(step.node), facts_.contradictions().at(step.node));
    const auto lowerer = node.isStandard() && operatorOf(model_, node).definition
                             ? lowerers().find(node.opType)
                             : lowerers().end();
    if (lowerer == lowerers().end()) missing_.insert(node.opType);
    // What follows a missing operator is only looked at for its name.
    const auto isThere = [&](const LayerStep::Operand& operand) {
      return !operand.isComputed() || views_.contains(operand.held);
    };
    if (lowerer == lowerers().end() || !std::ranges::all_of(step.operands, isThere)) return;
    for (const ValueId result : step.results) {
      if (result) fixedShapeOf(result);
    }

    code_.node = step.node;
    code_.value = model_.node(step.lastNode()).firstOutput();
    const std::size_t calls = code_.program.calls.size();
    std::optional<std::string> obstacle = attempt(step, lowerer->second, step.isInteger());
    if (obstacle && step.isInteger()) {
      obstacle = attempt(step, lowerer->second, false);
      if (!obstacle) code_.program.inFloats.push_back(step.node);
    }
    if (obstacle) {
      missing_.insert(fmt::format("{} where {}", node.opType, *obstacle));
    } else if (model_.node(step.lastNode()).opType == "QuantizeLinear" &&
               code_.program.calls.size() > calls) {
      code_.program.milestones.push_back(
          {step.results[0], views_.at(step.results[0]), code_.program.calls.size() - 1});
    }
  }

  const Model& model_;
  const FactTable& facts_;
  Assembler code_;
  Step::Views views_;
  std::set<std::string> missing_;
};

}  // namespace

Program lower(const Model& model, const FactTable& facts, const std::vector<NodeId>& order,
              const Progress& progress) {
  return ProgramWriter(model, facts).write(order, progress);
}

}  // namespace gw::firmware
