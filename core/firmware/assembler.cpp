#include "core/firmware/lowering.h"
#include "core/ops/call.h"
#include "core/tensor/strided.h"

namespace gw::firmware {

std::int64_t Assembler::requireHoldable(ElementType type, const Shape& shape) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 28;
  const std::int64_t bytes = byteCount(type, shape);
  Step::require(bytes > 0 && bytes <= kLargest, "a tensor is empty, or larger than 256 MiB");
  return bytes;
}

View Assembler::fresh(ElementType type, const Shape& shape, const Ints& order) {
  const std::int64_t bytes = requireHoldable(type, shape);
  View view{static_cast<int>(program.storages.size()), type, shape, Ints(shape.size())};
  const Ints strides = stridesOf(permuted(shape, order));
  for (std::size_t place = 0; place < order.size(); ++place) view.strides[order[place]] = strides[place];
  program.storages.push_back({bytes, value});
  return view;
}

View Assembler::dense(const View& view, const Ints& order) {
  return view.isDenseIn(order) ? view : copied(view, order);
}

View Assembler::copied(const View& view, const Ints& order) {
  View to = fresh(view.type, view.shape, order);
  copy(view, to);
  return to;
}

void Assembler::copy(const View& from, const View& to) {
  const Ints order = to.order();
  Loops loops(permuted(to.shape, order), permuted(from.strides, order), permuted(to.strides, order));
  std::int64_t run = from.elementBytes();
  if (!loops.counts.empty() && loops.first.back() == 1 && loops.second.back() == 1) {
    run *= loops.counts.back();
    for (Ints* list : {&loops.counts, &loops.first, &loops.second}) list->pop_back();
  }
  for (Ints* steps : {&loops.first, &loops.second}) {
    for (std::int64_t& step : *steps) step *= from.elementBytes();
  }
  call("fwCopy", "FwCopy", {{"loops", cText(loops)}, {"run", cText(run)}},
       {{from}, {to, Argument::Use::Writes}});
}

View Assembler::reshaped(const View& view, const Shape& shape) {
  if (elementCount(shape) != view.count())
    fail("{} cannot be regrouped as {}", formatShape(view.shape), formatShape(shape));
  // Each run of axes that follow each other in memory can be divided anew.
  const Loops runs(view.shape, view.strides, view.strides);
  View result = view;
  result.shape = shape;
  result.strides.assign(shape.size(), 1);
  std::int64_t run = std::ssize(runs.counts) - 1;
  std::int64_t taken = 1;
  for (std::int64_t axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    if (run < 0) {
      result.strides[axis] = view.count();
      continue;
    }
    result.strides[axis] = runs.first[run] * taken;
    taken *= shape[axis];
    if (runs.counts[run] % taken != 0) return reshaped(copied(view, plainOrder(view.rank())), shape);
    if (taken == runs.counts[run]) std::tie(run, taken) = std::pair(run - 1, 1);
  }
  return result;
}

void Assembler::call(std::string kernel, std::string parameters, std::vector<Field> fields,
                     std::vector<Argument> arguments) {
  program.calls.push_back(
      {node, std::move(kernel), std::move(parameters), std::move(fields), std::move(arguments)});
}

View Assembler::elementwise(std::string kernel, std::string parameters, std::vector<Field> fields,
                            const View& input, ElementType type) {
  const View from = dense(input, input.order());
  View to = fresh(type, input.shape, input.order());
  const std::int32_t lead =
      fwElementLead(static_cast<std::int32_t>(to.count()), static_cast<std::int32_t>(from.elementBytes()),
                    static_cast<std::int32_t>(to.elementBytes()));
  call(std::move(kernel), std::move(parameters), std::move(fields),
       {{from, Argument::Use::Reads, lead}, {to, Argument::Use::Writes}});
  return to;
}

View Assembler::combined(std::string kernel, std::string parameters, std::vector<Field> fields,
                         const View& first, const View& second) {
  const Shape shape = *toNumbers(broadcastShapes(toDims(first.shape), toDims(second.shape)));
  const auto leads = [&](const View& one) { return one.storage >= 0 && one.shape == shape; };
  const Ints order =
      leads(first) ? first.order() : (leads(second) ? second.order() : plainOrder(std::ssize(shape)));
  View to = fresh(first.type, shape, order);
  std::vector<Argument> arguments{
      {first.broadcastTo(shape)}, {second.broadcastTo(shape)}, {to, Argument::Use::Writes}};
  fields.insert(fields.begin(),
                {"loops", cText(Loops(permuted(shape, order), permuted(arguments[0].view.strides, order),
                                      permuted(arguments[1].view.strides, order)))});
  const auto width = static_cast<std::int32_t>(to.elementBytes());
  for (Argument& operand : std::span(arguments).first(2)) {
    if (operand.view.isDenseIn(order))
      operand.lead = fwElementLead(static_cast<std::int32_t>(to.count()), width, width);
  }
  call(std::move(kernel), std::move(parameters), std::move(fields), std::move(arguments));
  return to;
}

View Assembler::combined(const char* function, const View& first, const View& second, Bounds bounds) {
  Step::require(first.type == ElementType::Float32 && second.type == ElementType::Float32,
                "it computes with integers that stand for no floats");
  return combined("fwCombineF32", "FwCombineF32",
                  {{"apply", function}, {"low", cText(bounds.low)}, {"high", cText(bounds.high)}}, first,
                  second);
}

View Assembler::lookedUp(const View& input, const std::vector<std::int8_t>& table) {
  bool changes = false;
  for (std::int32_t integer = -128; const std::int8_t result : table)
    changes = result != integer++ || changes;
  return changes ? elementwise("fwLookUpS8", "FwLookUpS8",
                               {{"count", cText(input.count())}, arrayField("table", Tensor::list(table))},
                               input, ElementType::Int8)
                 : input;
}

View Assembler::quantized(const View& floats, const Quantization& how) {
  return elementwise(
      "fwQuantize", "FwConvert",
      {{"count", cText(floats.count())}, {"scale", cText(how.scale)}, {"zero", std::to_string(how.zero)}},
      floats, ElementType::Int8);
}

View Assembler::dequantized(const View& integers, const Quantization& how) {
  return elementwise(
      "fwDequantize", "FwConvert",
      {{"count", cText(integers.count())}, {"scale", cText(how.scale)}, {"zero", std::to_string(how.zero)}},
      integers, ElementType::Float32);
}

View Assembler::rescaled(const View& integers, const Quantization& from, const Quantization& to,
                         Bounds bounds) {
  std::vector<std::int8_t> table;
  for (std::int32_t integer = -128; integer < 128; ++integer)
    table.push_back(static_cast<std::int8_t>(to.quantize(
        std::min(std::max(static_cast<float>(integer - from.zero) * from.scale, bounds.low), bounds.high))));
  return lookedUp(integers, table);
}

}  // namespace gw::firmware
