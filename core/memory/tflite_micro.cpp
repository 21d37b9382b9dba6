#include "core/memory/tflite_micro.h"

#include <algorithm>

#include "core/memory/first_fit.h"

namespace gw {
namespace {

/// What a kernel asks of the arena for as long as it runs.
Ints scratchOf(const TfliteFile& file, const TfliteFile::Operation& operation) {
  const auto operand = [&](std::size_t index) {
    return index < operation.inputs.size() && operation.inputs[index] >= 0
               ? file.tensors[operation.inputs[index]]
               : TfliteFile::Entry();
  };
  if (operation.outputs.empty()) return {};
  const TfliteFile::Entry& result = file.tensors[operation.outputs.front()];
  const std::string& name = operation.name;
  const bool sumsIntegers =
      !result.scales.empty() && (name == "MEAN" || name == "SUM" || name == "TRANSPOSE_CONV");
  if (sumsIntegers) return {4 * elementCount(result.shape)};
  if (name == "REDUCE_MAX" || name == "REDUCE_MIN")
    return {4 * std::ssize(operand(0).shape), 4 * elementCount(operand(1).shape)};
  if (name != "UNIDIRECTIONAL_SEQUENCE_LSTM") return {};
  constexpr std::size_t kCellState = 19;
  return Ints(4, elementCount(operand(kCellState).shape) * bitsOf(operand(kCellState).type) / 8);
}

/// Records for each tensor and operator, a multiplier and a shift for each filter, and the state.
std::int64_t bookkeepingOf(const TfliteFile& file) {
  constexpr std::int64_t kFixed = 320;
  constexpr std::int64_t kPerTensor = 12;
  constexpr std::int64_t kPerOperator = 112;
  std::int64_t bytes =
      kFixed + kPerTensor * std::ssize(file.tensors) + kPerOperator * std::ssize(file.operations);
  for (const TfliteFile::Operation& operation : file.operations) {
    if (operation.name.find("CONV") == std::string::npos || operation.outputs.empty()) continue;
    const Shape& shape = file.tensors[operation.outputs.front()].shape;
    bytes += shape.empty() ? 0 : 8 * shape.back();
  }
  for (const TfliteFile::Entry& entry : file.tensors)
    bytes += entry.isState ? elementCount(entry.shape) * bitsOf(entry.type) / 8 : 0;
  return bytes;
}

}  // namespace

TfliteMicroArena::TfliteMicroArena(const TfliteFile& file) : bookkeepingBytes(bookkeepingOf(file)) {
  // The inputs exist for a step before the first operator, which only matters to one that nothing reads.
  constexpr std::int64_t kNever = -2;
  const std::int64_t steps = std::max<std::int64_t>(std::ssize(file.operations), 1);
  std::vector<std::pair<std::int64_t, std::int64_t>> lives(file.tensors.size(), {kNever, kNever});
  for (const std::int64_t input : file.inputs) lives[input] = {-1, -1};
  for (std::int64_t step = 0; step < std::ssize(file.operations); ++step) {
    for (const std::int64_t output : file.operations[step].outputs) lives[output] = {step, step};
    for (const std::int64_t input : file.operations[step].inputs) {
      if (input >= 0) lives[input].second = step;
    }
  }
  for (const std::int64_t output : file.outputs) lives[output].second = steps - 1;

  const auto add = [&](const std::string& name, std::int64_t first, std::int64_t last, std::int64_t bytes) {
    tensors.names.push_back(name);
    tensors.buffers.push_back({first, last + 1, roundUp(bytes, kAlignment), kAlignment});
  };
  for (std::size_t index = 0; index < file.tensors.size(); ++index) {
    const TfliteFile::Entry& entry = file.tensors[index];
    const std::int64_t bytes = bitsOf(entry.type) > 0 ? byteCount(entry.type, entry.shape) : 0;
    if (lives[index].first == kNever || entry.isStored() || entry.isState || bytes == 0) continue;
    add(entry.name, lives[index].first, lives[index].second, bytes);
    if (!file.plannedOffsets.empty() && file.plannedOffsets[index] >= 0)
      tensors.buffers.back().pinnedOffset = file.plannedOffsets[index];
  }
  for (std::int64_t step = 0; step < std::ssize(file.operations); ++step) {
    const TfliteFile::Operation& operation = file.operations[step];
    for (const std::int64_t bytes : scratchOf(file, operation))
      add("scratch of " + operation.name, step, step, bytes);
    if (operation.isCustom || std::ranges::count(std::array{"ADD_N", "BATCH_MATMUL", "CALL_ONCE", "IF",
                                                            "MIRROR_PAD", "SVDF", "WHILE"},
                                                 operation.name) > 0)
      uncounted.insert(operation.name);
  }

  // It takes the largest first, and of equals the later.
  std::ranges::reverse(tensors.buffers);
  const Offsets offsets =
      firstFit(tensors.buffers, [](const Buffer& buffer) { return static_cast<double>(buffer.size); });
  for (std::size_t index = 0; index < offsets.size(); ++index) {
    Buffer& buffer = tensors.buffers[index];
    buffer.pinnedOffset = offsets[index];
    if (buffer.upper > 0) buffer.lower = std::max<std::int64_t>(buffer.lower, 0);
  }
  std::ranges::reverse(tensors.buffers);
}

}  // namespace gw
