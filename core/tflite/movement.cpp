#include <algorithm>
#include <numeric>
#include <set>

#include "core/base/checked_math.h"
#include "core/tensor/convert.h"
#include "core/tflite/translation.h"

namespace gw::tflite {
namespace {

/// Integers are moved as they are, which needs them to mean the same on both sides.
bool meansTheSame(const Translation& op, std::size_t operand, std::size_t result = 0) {
  const Translation::Entry& from = op.entry(operand);
  const Translation::Entry& to = op.result(result);
  return from.type == to.type && from.scales.size() <= 1 && from.scales == to.scales &&
         from.zeros == to.zeros;
}

/// `move` is given the first operand's integers if those serve, and otherwise its numbers.
std::function<void(Translation&)> moving(std::function<ValueId(Translation&, ValueId)> move) {
  return [move = std::move(move)](Translation& op) {
    op.finish(meansTheSame(op, 0) ? move(op, op.raw(0)) : op.quantized(move(op, op.real(0))));
  };
}

std::int64_t soleIntegerOf(const Translation& op, std::size_t operand) {
  const Ints numbers = op.storedIntegers(operand);
  Translation::require(numbers.size() == 1);
  return numbers.front();
}

void joinAll(Translation& op, std::int64_t axis, bool addsAxis, std::int8_t activation) {
  bool areAlike = activation == 0;
  for (std::size_t operand = 0; operand < op.operation.inputs.size(); ++operand)
    areAlike = areAlike && meansTheSame(op, operand);
  std::vector<ValueId> parts;
  for (std::size_t operand = 0; operand < op.operation.inputs.size(); ++operand) {
    const ValueId part =
        addsAxis ? op.node("Unsqueeze", {op.raw(operand), op.integers("axes", {axis})}) : op.raw(operand);
    parts.push_back(areAlike ? part : op.dequantized(part, operand));
  }
  Translation::require(!parts.empty());
  const ValueId whole = op.node("Concat", parts, {{"axis", axis}});
  op.finish(areAlike ? whole : op.quantized(whole, activation));
}

/// Without sizes, into equal parts.
void splitUp(Translation& op, std::size_t operand, std::int64_t axis, Ints sizes, bool dropsAxis) {
  const std::size_t count = op.operation.outputs.size();
  if (axis < 0) axis += op.rank(operand);
  Translation::require(axis >= 0 && axis < op.rank(operand) && (sizes.empty() || sizes.size() == count));
  for (std::size_t index = 0; index < count; ++index) Translation::require(meansTheSame(op, operand, index));
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    if (sizes[index] >= 0) continue;
    Translation::require(op.result(index).signature.size() == op.entry(operand).shape.size() &&
                         op.entry(operand).signature[axis] >= 0);
    sizes[index] = op.result(index).shape[axis];
  }
  const std::vector<ValueId> parts =
      sizes.empty() ? op.nodeWithOutputs(count, "Split", {op.raw(operand)},
                                         {{"axis", axis}, {"num_outputs", static_cast<std::int64_t>(count)}})
                    : op.nodeWithOutputs(count, "Split", {op.raw(operand), op.integers("split", sizes)},
                                         {{"axis", axis}});
  for (std::size_t index = 0; index < count; ++index)
    op.finish(dropsAxis ? op.node("Squeeze", {parts[index], op.integers("axes", {axis})}) : parts[index], {},
              index);
}

void pad(Translation& op, bool isMirrored) {
  const Ints pairs = op.storedIntegers(1);
  Translation::require(std::ssize(pairs) == 2 * op.rank() && meansTheSame(op, 0));
  Ints pads(pairs.size());
  for (std::size_t at = 0; at < pairs.size(); ++at) pads[at / 2 + at % 2 * pairs.size() / 2] = pairs[at];
  std::vector inputs{op.raw(0), op.integers("pads", pads)};
  if (isMirrored) {
    // Repeating the edge is a mode of ONNX's only for one element.
    const bool repeatsEdge =
        op.optionsIfAny<flat::MirrorPad>() && op.options<flat::MirrorPad>().repeats_edge() != 0;
    Translation::require(!repeatsEdge ||
                         std::ranges::all_of(pads, [](std::int64_t count) { return count <= 1; }));
    return op.finish(op.node("Pad", inputs, {{"mode", std::string(repeatsEdge ? "edge" : "reflect")}}));
  }
  if (op.has(2)) {
    Translation::require(meansTheSame(op, 2) && elementCount(op.entry(2).shape) == 1);
    inputs.push_back(op.constant("value", op.stored(2).reshaped({})));
  } else if (!op.result().zeros.empty()) {
    Translation::require(isInteger(op.result().type));
    inputs.push_back(
        op.constant("value", convert(Tensor::scalar(op.result().zeros.front()), op.result().type)));
  }
  op.finish(op.node("Pad", inputs));
}

ValueId sliceBySizes(Translation& op, ValueId x) {
  const Ints starts = op.storedIntegers(1);
  Ints ends = op.storedIntegers(2);
  Translation::require(starts.size() == ends.size());
  for (std::size_t axis = 0; axis < ends.size(); ++axis)
    ends[axis] = ends[axis] < 0 ? INT64_MAX : checkedAdd(starts[axis], ends[axis]);
  return op.node("Slice", {x, op.integers("starts", starts), op.integers("ends", ends)});
}

ValueId sliceByStrides(Translation& op, ValueId x) {
  const auto& options = op.options<flat::StridedSlice>();
  const auto [begins, ends, strides] =
      std::tuple(op.storedIntegers(1), op.storedIntegers(2), op.storedIntegers(3));
  const std::int64_t count = std::ssize(begins);
  Translation::require(count <= 16 && ends.size() == begins.size() && strides.size() == begins.size() &&
                       !options.ends_are_lengths());
  const auto has = [](std::int32_t mask, std::int64_t entry) { return (mask >> entry & 1) != 0; };
  std::array<Ints, 4> lists;
  Ints dropped;
  Ints added;
  for (std::int64_t entry = 0, axis = 0; entry < count; ++entry) {
    if (has(options.ellipses(), entry)) {
      std::int64_t later = 0;
      for (std::int64_t other = entry + 1; other < count; ++other)
        later += has(options.new_axes(), other) ? 0 : 1;
      axis = op.rank() - later;
    } else if (has(options.new_axes(), entry)) {
      added.push_back(axis - std::ssize(dropped) + std::ssize(added));
    } else {
      const bool isDropped = has(options.dropped_axes(), entry);
      const bool isForward = strides[entry] > 0;
      const std::int64_t first = has(options.from_start(), entry) ? (isForward ? 0 : -1) : begins[entry];
      const std::int64_t end =
          has(options.to_end(), entry) ? (isForward ? INT64_MAX : INT64_MIN) : ends[entry];
      lists[0].push_back(first);
      lists[1].push_back(!isDropped ? end : (first == -1 ? INT64_MAX : checkedAdd(first, 1)));
      lists[2].push_back(axis);
      lists[3].push_back(isDropped ? 1 : strides[entry]);
      if (isDropped) dropped.push_back(axis);
      ++axis;
    }
  }
  if (!lists[0].empty())
    x = op.node("Slice", {x, op.integers("starts", lists[0]), op.integers("ends", lists[1]),
                          op.integers("axes", lists[2]), op.integers("steps", lists[3])});
  if (!dropped.empty()) x = op.node("Squeeze", {x, op.integers("axes", dropped)});
  return added.empty() ? x : op.node("Unsqueeze", {x, op.integers("axes", added)});
}

Ints integersIn(const flatbuffers::Vector<std::int32_t>* list) {
  return list ? Ints(list->begin(), list->end()) : Ints();
}

ValueId reshape(Translation& op, ValueId x) {
  if (op.has(1) && op.rank(1) == 1) return op.node("Reshape", {x, op.asInt64(1)});
  Ints shape = integersIn(op.options<flat::Reshape>().shape());
  // Old converters wrote a scalar's shape so.
  if (shape == Ints{0}) shape.clear();
  return op.node("Reshape", {x, op.integers("shape", shape)});
}

template <class Options>
std::function<void(Translation&)> regrouping(const char* opType) {
  return [opType](Translation& op) {
    op.finish(op.quantized(op.node(opType, {op.real(0, kToChannelsFirst)},
                                   {{"blocksize", std::int64_t{op.options<Options>().block()}}})),
              kToChannelsLast);
  };
}

}  // namespace

void addMovement(Translators& translators) {
  translators["CONCATENATION"] = [](Translation& op) {
    joinAll(op, op.options<flat::Concat>().axis(), false, op.options<flat::Concat>().activation());
  };
  translators["PACK"] = [](Translation& op) { joinAll(op, op.options<flat::Pack>().axis(), true, 0); };
  translators["SPLIT"] = [](Translation& op) { splitUp(op, 1, soleIntegerOf(op, 0), {}, false); };
  translators["SPLIT_V"] = [](Translation& op) {
    splitUp(op, 0, soleIntegerOf(op, 2), op.storedIntegers(1), false);
  };
  translators["UNPACK"] = [](Translation& op) {
    splitUp(op, 0, op.options<flat::Unpack>().axis(), {}, true);
  };
  translators["PAD"] = translators["PADV2"] = [](Translation& op) { pad(op, false); };
  translators["MIRROR_PAD"] = [](Translation& op) { pad(op, true); };
  translators["SLICE"] = moving(sliceBySizes);
  translators["STRIDED_SLICE"] = moving(sliceByStrides);
  translators["RESHAPE"] = moving(reshape);
  translators["SQUEEZE"] = moving([](Translation& op, ValueId x) {
    const Ints axes =
        op.optionsIfAny<flat::Squeeze>() ? integersIn(op.options<flat::Squeeze>().axes()) : Ints();
    return op.node("Squeeze", axes.empty() ? std::vector{x} : std::vector{x, op.integers("axes", axes)});
  });
  translators["EXPAND_DIMS"] = moving([](Translation& op, ValueId x) {
    return op.node("Unsqueeze", {x, op.integers("axes", {soleIntegerOf(op, 1)})});
  });
  translators["TRANSPOSE"] = moving([](Translation& op, ValueId x) {
    Ints order = op.storedIntegers(1);
    for (std::int64_t& axis : order) axis += axis < 0 ? op.rank() : 0;
    return op.node("Transpose", {x}, {{"perm", order}});
  });
  translators["TILE"] =
      moving([](Translation& op, ValueId x) { return op.node("Tile", {x, op.asInt64(1)}); });
  translators["GATHER"] = moving([](Translation& op, ValueId x) {
    const auto* options = op.optionsIfAny<flat::Gather>();
    Translation::require(!options || options->batch_axes() == 0);
    return op.node("Gather", {x, op.raw(1)}, {{"axis", std::int64_t{options ? options->axis() : 0}}});
  });
  translators["SHAPE"] = [](Translation& op) {
    op.finish(op.node("Cast", {op.node("Shape", {op.raw(0)})},
                      {{"to", static_cast<std::int64_t>(op.result().type)}}));
  };
  translators["SPACE_TO_DEPTH"] = regrouping<flat::SpaceToDepth>("SpaceToDepth");
  translators["DEPTH_TO_SPACE"] = regrouping<flat::DepthToSpace>("DepthToSpace");
}

}  // namespace gw::tflite
