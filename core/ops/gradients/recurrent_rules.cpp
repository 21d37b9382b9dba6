#include "core/base/text.h"
#include "core/ops/gradients/rules.h"

namespace gw {
namespace {

/// Those of the Recurrence that does the node's steps.
std::vector<Attribute> recurrenceAttributesOf(const Backward& b) {
  const std::string& cell = b.node().opType;
  if (b.x(7) || b.call.find<float>("clip") || b.call.flag("input_forget"))
    failUnsupported("peepholes, clip and input_forget have none");
  std::vector<Attribute> attributes{
      {"cell", cell},
      {"direction", b.call.text("direction")},
      {"linear_before_reset", std::int64_t{b.call.flag("linear_before_reset") ? 1 : 0}}};
  if (const auto* activations = b.call.find<std::vector<std::string>>("activations"))
    attributes.push_back({"activations", *activations});
  return attributes;
}

}  // namespace

/// The layer is written again as one product for all steps and a Recurrence, which keeps its gates. Its
/// readers take that instead, so the steps run only once.
ValueId gradients::recurrent(const Backward& b) {
  Tape& tape = b.tape;
  const std::vector<Attribute> attributes = recurrenceAttributesOf(b);
  const bool isBatchFirst = b.call.flag("layout");
  const auto reordered = [&](ValueId value, const Ints& permutation = {1, 0, 2}) {
    return value && isBatchFirst ? tape.transpose(value, permutation) : value;
  };
  const ValueId sequence = reordered(b.x());
  const Shape shape = tape.shapeOf(sequence);
  const std::int64_t directions = b.shapeOf(1)[0];
  const std::int64_t gates = b.shapeOf(1)[1];
  const Shape flat{shape[0] * shape[1], directions * gates};
  const ValueId x = tape.reshape(sequence, {flat[0], shape[2]});
  const ValueId weight = tape.reshape(b.x(1), {flat[1], shape[2]});
  const ValueId bias = b.x(3) ? b.x(3) : tape.zerosShaped({directions, 2 * gates});
  const ValueId projected = b("Gemm", {x, weight, tape.reshape(tape.slice(bias, 1, 0, gates), {flat[1]})},
                              {{"transB", std::int64_t{1}}});
  const std::vector<ValueId> forward = tape.addWithOutputs(
      4, tape.draft("Recurrence",
                    {tape.reshape(projected, {shape[0], shape[1], directions, gates}), b.x(2),
                     tape.slice(bias, 1, gates, 2 * gates), b.x(4), reordered(b.x(5)), reordered(b.x(6))},
                    attributes));
  std::vector<ValueId> given(3);
  for (std::size_t index = 0; index < std::min<std::size_t>(b.outputGradients.size(), 3); ++index) {
    given[index] = reordered(b.outputGradients[index], index == 0 ? Ints{1, 2, 0, 3} : Ints{1, 0, 2});
    if (!b.node().outputs[index]) continue;
    const ValueId same = reordered(forward[index], index == 0 ? Ints{2, 0, 1, 3} : Ints{1, 0, 2});
    for (const Use use : std::vector(tape.model().value(b.node().outputs[index]).uses))
      tape.editor().setInput(use, same);
  }
  const std::vector<ValueId> back = tape.addWithOutputs(
      5,
      tape.draft("RecurrenceGrad", {forward[3], b.x(2), b.x(4), given[0], given[1], given[2]}, attributes));
  const ValueId ofGates = tape.reshape(back[0], flat);
  switch (b.input) {
    case 0:
      return reordered(tape.reshape(b("MatMul", {ofGates, weight}), shape));
    case 1:
      return tape.reshape(b("Gemm", {ofGates, x, tape.real(0)}, {{"transA", std::int64_t{1}}}),
                          b.wantedShape());
    case 2:
      return back[1];
    case 3:
      return back[2];
    default:
      return reordered(back[b.input - 2]);
  }
}

}  // namespace gw
