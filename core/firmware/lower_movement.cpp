#include "core/base/text.h"
#include "core/firmware/lowering.h"
#include "core/ops/execution.h"
#include "core/ops/parameters.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw::firmware {
namespace {

/// Integers are moved as they are, and then brought to the result's scale if that is another.
Lowerer moving(std::function<View(Step&, const View&)> move) {
  return [move = std::move(move)](Step& step) {
    const View input = step.input(0);
    return std::vector{step.finished(move(step, input),
                                     step.isInteger ? std::optional(step.quantizationOf(0)) : std::nullopt)};
  };
}

View sliced(Step& step, View view) {
  const std::vector<SliceRange> ranges = sliceRangesOf(step.call, toDims(view.shape));
  view.shape = step.resultShape();
  Step::require(view.count() > 0, "a tensor is empty");
  for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
    Step::require(ranges[axis].start.number().has_value(), "its bounds are computed");
    view.offset += *ranges[axis].start.number() * view.strides[axis];
    if (view.shape[axis] > 1) view.strides[axis] *= ranges[axis].step;
  }
  return view;
}

std::vector<View> split(Step& step) {
  View part = step.input(0);
  const std::int64_t axis = step.call.axis(part.rank());
  std::vector<View> parts;
  for (std::size_t index = 0; index < step.node.outputs.size(); ++index) {
    Step::require(step.node.output(index) && elementCount(step.resultShape(index)) > 0,
                  "a part is left out or empty");
    part.shape = step.resultShape(index);
    parts.push_back(part);
    part.offset += part.shape[axis] * part.strides[axis];
  }
  return parts;
}

/// A part that fills a storage of its own is written into its place from the start.
std::vector<View> concat(Step& step) {
  Assembler& code = step.code;
  const Shape shape = step.resultShape();
  const std::int64_t axis = step.call.axis(std::ssize(shape));
  std::vector<View> parts;
  for (std::size_t operand = 0; operand < step.node.inputs.size(); ++operand) {
    const View part = step.input(operand);
    parts.push_back(
        step.isInteger ? code.rescaled(part, step.quantizationOf(operand), step.resultQuantization()) : part);
  }
  // A part that is long along the axis shows best how the axes lie.
  const View& leader = *std::ranges::max_element(
      parts, {}, [&](const View& part) { return std::pair(part.storage >= 0, part.shape[axis]); });
  const Ints order = leader.order();
  const View whole = code.fresh(leader.type, shape, order);
  View place = whole;
  for (const View& part : parts) {
    place.shape = part.shape;
    Storage* own = part.storage < 0 ? nullptr : &code.program.storages[part.storage];
    const bool isInput = own && part.storage < std::ssize(code.program.inputs);
    if (own && !isInput && own->parent < 0 && own->bytes == part.count() * part.elementBytes() &&
        part.isDenseIn(order) && place.isDenseIn(order)) {
      own->parent = whole.storage;
      own->offsetInParent = place.bytes().first;
    } else {
      code.copy(part, place);
    }
    place.offset += part.shape[axis] * place.strides[axis];
  }
  return {step.finished(whole)};
}

/// Along each axis, the source's place for each place of the result, or -1 for a filler.
using Picks = std::vector<Ints>;

View picked(Step& step, const View& input, const Picks& picks, const Tensor& filler = {}) {
  constexpr std::size_t kAxes = 5;
  Ints order = input.order();
  const View from = step.code.dense(input, order);
  Shape shape;
  for (const Ints& places : picks) shape.push_back(std::ssize(places));
  View to = step.code.fresh(from.type, shape, order);
  std::int64_t run = from.elementBytes();
  for (; !order.empty() && picks[order.back()] == plainOrder(from.shape[order.back()]); order.pop_back())
    run *= from.shape[order.back()];
  Step::require(order.size() <= kAxes, "it works along more than 5 axes");
  std::vector<std::int32_t> offsets(kAxes - order.size());
  Ints counts(offsets.size(), 1);
  for (const std::int64_t axis : order) {
    counts.push_back(shape[axis]);
    for (const std::int64_t place : picks[axis])
      offsets.push_back(
          static_cast<std::int32_t>(place < 0 ? -1 : place * from.strides[axis] * from.elementBytes()));
  }
  std::vector<Field> fields{
      {"counts", '{' + join(counts, ", ", [](std::int64_t count) { return cText(count); }) + '}'},
      arrayField("offsets", Tensor::list(offsets)),
      {"run", cText(run)},
      {"elementBytes", cText(from.elementBytes())}};
  if (isPresent(filler)) fields.push_back(arrayField("filler", filler));
  step.code.call("fwPick", "FwPick", std::move(fields), {{from}, {to, Argument::Use::Writes}});
  return to;
}

/// Where each place of the result along an axis comes from. The engine is asked, by giving it the places.
std::vector<float> sourcesAlong(const Step& step, const Shape& input, std::int64_t axis) {
  const Tensor ramp = Tensor::allocate(ElementType::Float32, input);
  const AxisSplit from = splitAt(input, axis);
  for (std::int64_t at = 0; float& place : ramp.writable<float>())
    place = static_cast<float>(at++ / from.inner % from.size);
  const Tensor result = step.resultFor(ramp);
  const AxisSplit to = splitAt(result.shape(), axis);
  std::vector<float> places(to.size);
  for (std::int64_t at = 0; at < to.size; ++at)
    places[at] = std::clamp(result.values<float>()[at * to.inner], 0.0F, static_cast<float>(from.size - 1));
  return places;
}

View pickedAsInEngine(Step& step, const View& input) {
  Step::require(step.call.type(0) == ElementType::Float32 || !step.node.is("Pad") || !step.has(2),
                "its filler is of no use to its mode");
  Picks picks;
  for (std::int64_t axis = 0; axis < input.rank(); ++axis)
    picks.push_back(toVector<std::int64_t>(Tensor::list(sourcesAlong(step, input.shape, axis))));
  return picked(step, input, picks);
}

View padded(Step& step, const View& input) {
  if (step.call.text("mode") != "constant") return pickedAsInEngine(step, input);
  const std::optional<Ints> pads = toNumbers(padsOf(step.call, input.rank()));
  Step::require(pads.has_value(), "its amounts are computed");
  Picks picks;
  for (const std::int64_t size : step.resultShape()) {
    const std::size_t axis = picks.size();
    for (std::int64_t& place : picks.emplace_back(plainOrder(size))) {
      place -= (*pads)[axis];
      if (place < 0 || place >= input.shape[axis]) place = -1;
    }
  }
  const Tensor filler = step.has(2)
                            ? step.stored(2)
                            : convert(Tensor::scalar(step.call.valueOr("value", 0.0F)), step.call.type(0));
  return picked(
      step, input, picks,
      step.isInteger
          ? Tensor::scalar(static_cast<std::int8_t>(step.quantizationOf(0).quantize(toScalar(filler))))
          : asHeld(filler));
}

View gathered(Step& step, const View& input) {
  const std::int64_t axis = step.call.axis(input.rank());
  Picks picks;
  for (const std::int64_t size : input.shape) picks.push_back(plainOrder(size));
  picks[axis] = toVector<std::int64_t>(step.stored(1));
  for (std::int64_t& place : picks[axis]) {
    Step::require(place >= -input.shape[axis] && place < input.shape[axis], "an index is out of range");
    place += place < 0 ? input.shape[axis] : 0;
  }
  if (picks[axis].size() != 1) return step.code.reshaped(picked(step, input, picks), step.resultShape());
  View one = input;
  one.offset += picks[axis][0] * one.strides[axis];
  one.shape[axis] = 1;
  return step.code.reshaped(one, step.resultShape());
}

View resized(Step& step, const View& input) {
  const std::string mode = step.call.text("mode");
  Step::require(mode != "cubic" && !step.call.flag("antialias") &&
                    step.call.text("coordinate_transformation_mode") != "tf_crop_and_resize",
                "it is cubic, smooths or crops");
  if (mode == "nearest") return pickedAsInEngine(step, input);
  const Shape shape = step.resultShape();
  Step::require(input.rank() == 3 || input.rank() == 4, "it blends other than images");
  // The channels are whichever of the usual axes keeps its size.
  const bool hasChannelsFirst = shape[1] == input.shape[1];
  const Ints order = hasChannelsFirst ? channelsLastOrder(input.rank()) : plainOrder(input.rank());
  Step::require(shape[0] == input.shape[0] && shape[order.back()] == input.shape[order.back()],
                "it blends samples or channels");
  Step::require(!step.isInteger || step.quantizationOf(0) == step.resultQuantization(),
                "it changes the scale");
  const auto axisAt = [&](std::int64_t axis) {
    return FwAxis{
        static_cast<std::int32_t>(input.shape[axis]), static_cast<std::int32_t>(shape[axis]), 1, 1, 1, 0};
  };
  const bool hasRows = input.rank() == 4;
  const std::int64_t across = order[order.size() - 2];
  const auto channels = static_cast<std::int32_t>(shape[order.back()]);
  const FwWindow window{static_cast<std::int32_t>(shape[0]), channels, channels,
                        hasRows ? axisAt(order[1]) : FwAxis{1, 1, 1, 1, 1, 0}, axisAt(across)};
  std::vector<float> places = hasRows ? sourcesAlong(step, input.shape, order[1]) : std::vector<float>{0};
  std::ranges::copy(sourcesAlong(step, input.shape, across), std::back_inserter(places));
  const bool isFixed = input.type == ElementType::Int8;
  for (float& place : places) place = isFixed ? std::round(1024 * place) : place;
  const View from = step.code.dense(input, order);
  View to = step.code.fresh(input.type, shape, order);
  step.code.call(isFixed ? "fwBlendS8" : "fwBlendF32", isFixed ? "FwBlendS8" : "FwBlend",
                 {{"window", cText(window)},
                  arrayField("places", convert(Tensor::list(places),
                                               isFixed ? ElementType::Int32 : ElementType::Float32))},
                 {{from}, {to, Argument::Use::Writes}});
  return to;
}

/// Both split and join axes around one transposition.
View regrouped(Step& step, const View& input) {
  const std::int64_t block = step.call.integer("blocksize");
  const Shape& from = input.shape;
  const Shape to = step.resultShape();
  View parts;
  if (step.node.is("SpaceToDepth")) {
    parts = step.code.reshaped(input, {from[0], from[1], to[2], block, to[3], block})
                .permuted({0, 3, 5, 1, 2, 4});
  } else if (step.call.text("mode") == "CRD") {
    parts = step.code.reshaped(input, {from[0], to[1], block, block, from[2], from[3]})
                .permuted({0, 1, 4, 2, 5, 3});
  } else {
    parts = step.code.reshaped(input, {from[0], block, block, to[1], from[2], from[3]})
                .permuted({0, 3, 4, 1, 5, 2});
  }
  return step.code.reshaped(parts, to);
}

}  // namespace

void addMovement(Lowerers& lowerers) {
  for (const char* opType : {"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity"})
    lowerers[opType] =
        moving([](Step& step, const View& input) { return step.code.reshaped(input, step.resultShape()); });
  lowerers["Transpose"] = moving(
      [](Step& step, const View& input) { return input.permuted(*permutationOf(step.node, input.rank())); });
  lowerers["Expand"] = moving([](Step& step, const View& input) {
    return step.code.copied(input.broadcastTo(step.resultShape()),
                            plainOrder(std::ssize(step.resultShape())));
  });
  lowerers["Slice"] = moving(sliced);
  lowerers["Pad"] = moving(padded);
  lowerers["Tile"] = moving(pickedAsInEngine);
  lowerers["Gather"] = moving(gathered);
  lowerers["Resize"] = lowerers["Upsample"] = moving(resized);
  lowerers["SpaceToDepth"] = lowerers["DepthToSpace"] = moving(regrouped);
  lowerers["Split"] = split;
  lowerers["Concat"] = concat;
}

}  // namespace gw::firmware
