// The check of other input shapes: a batch must equal its samples run one by one.

#include <array>

#include "core/base/text.h"
#include "core/edit/checks.h"
#include "core/ops/fact_table.h"
#include "core/run/difference.h"
#include "core/run/executor.h"
#include "core/run/trial_inputs.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

/// A size that was a number, and is another now.
struct Resizing {
  std::string input;
  std::size_t axis;
  std::int64_t was;
  Dim size;

  bool isOfBatch() const {
    if (size.number()) return axis == 0 && was == 1 && size.isAtLeast(2);
    const std::string name = lowerCase(size.toString());
    const auto mentions = [&](const char* word) { return name.find(word) != std::string::npos; };
    return mentions("batch") || name == "b" ||
           (axis == 0 && (name == "n" || was == 1) &&
            std::ranges::none_of(std::array{"seq", "len", "time", "frame", "step"}, mentions) && name != "t");
  }
};

/// Nothing if a rank changed.
std::optional<std::vector<Resizing>> resizingsIn(const EditTrial& trial) {
  std::vector<Resizing> resizings;
  const std::vector<TensorType> types = inputTypes(trial.after);
  for (std::size_t index = 0; index < types.size(); ++index) {
    const Port& port = trial.before.graph().inputs[index];
    const Dims old = port.declared.shape.value_or(Dims());
    if (port.declared.shape && old.size() != types[index].shape->size()) return std::nullopt;
    for (std::size_t axis = 0; axis < old.size(); ++axis) {
      const Dim& size = (*types[index].shape)[axis];
      if (old[axis].number() && size != old[axis])
        resizings.push_back({trial.before.value(port.value).name, axis, *old[axis].number(), size});
    }
  }
  return resizings;
}

Tensor partOf(const Tensor& whole, std::size_t axis, std::int64_t index, std::int64_t size) {
  return sliced(whole, static_cast<std::int64_t>(axis), index * size, size);
}

/// Along the axis on which `like` is longer. If there is none, the last that differs from it stands for all.
Tensor joined(const std::vector<Tensor>& parts, const Tensor& like) {
  const Tensor& first = parts.front();
  const auto isLikeFirst = [&](const Tensor& part) { return part.shape() == first.shape(); };
  if (first.shape() == like.shape())
    return *std::ranges::max_element(
        parts, {}, [&](const Tensor& part) { return !differenceOf(like, part, 1e-4).complaint.empty(); });
  if (first.rank() != like.rank()) return first;
  const std::int64_t axis = std::ranges::mismatch(first.shape(), like.shape()).in1 - first.shape().begin();
  if (axis > 0 && !std::ranges::all_of(parts, isLikeFirst)) return first;
  Shape shape = first.shape();
  shape[axis] = 0;
  for (const Tensor& part : parts) shape[axis] += part.rank() == first.rank() ? part.shape()[axis] : 0;
  std::int64_t count = 0;
  for (const Tensor& part : parts) count += part.count();
  return count == elementCount(shape) ? joinedAlong(axis, parts, shape) : first;
}

class SizeCheck {
 public:
  SizeCheck(const EditTrial& trial, std::vector<Resizing> resizings)
      : trial_(trial), resizings_(std::move(resizings)) {}

  EditCheck run() {
    for (const Resizing& resizing : resizings_) {
      if (resizing.isOfBatch()) parts_ = resizing.size.number().value_or(3);
    }
    const auto isComparable = [&](const Resizing& one) {
      return one.size.name() || (one.isOfBatch() && one.size.is(parts_));
    };
    Bindings usual;
    Bindings other;
    for (const Resizing& resizing : resizings_) {
      if (!resizing.size.name()) continue;
      usual.dims[*resizing.size.name()] = resizing.was * (resizing.isOfBatch() ? parts_ : 1);
      other.dims[*resizing.size.name()] = resizing.was * (resizing.isOfBatch() ? parts_ : 2);
    }
    for (const Bindings* sizes : {&usual, &other}) {
      if (std::optional<EditCheck> failure = contradictionAt(*sizes)) return *failure;
    }
    if (!std::ranges::all_of(resizings_, isComparable))
      return {EditCheck::State::Changes, "it takes other sizes, so the outputs cannot be compared"};
    const auto runInParts = [this](const ModelRun& run, const NamedTensors& inputs,
                                   const NamedTensors& outputs) {
      inputs_ = inputs;
      std::map<std::string, std::vector<Tensor>> results;
      for (std::int64_t part = 0; part < parts_; ++part) {
        for (auto& [name, tensor] : run(sampleOf(inputs, part))) results[name].push_back(std::move(tensor));
      }
      NamedTensors whole;
      for (const auto& [name, parts] : results) whole[name] = joined(parts, outputs.at(name));
      return whole;
    };
    EditCheck check = EditCheck::of(compareModels(
        trial_.after, trial_.before, {.bindings = usual, .threads = trial_.threads, .runSecond = runInParts},
        trial_.progress));
    const bool isVerified = check.state == EditCheck::State::Verified;
    if (parts_ > 1 && isVerified) check.summary += fmt::format("; a batch of {0} equals {0} runs", parts_);
    if (usual != other && isVerified) check.summary += "; compared at the old size only";
    if (parts_ == 1 || check.state != EditCheck::State::Fails) return check;
    NodeId mixing;
    for (std::int64_t part = 0; part < parts_ && !mixing; ++part) mixing = firstMixingNode(part);
    return {check.state,
            fmt::format("a batch of {0} does not equal {0} runs{1}", parts_,
                        mixing ? ": " + trial_.after.describe(mixing) + " mixes the samples" : ""),
            mixing};
  }

 private:
  std::optional<EditCheck> contradictionAt(const Bindings& sizes) const {
    FactTable before(trial_.before);
    FactTable after(trial_.after, sizes);
    before.inferAll(trial_.progress);
    after.inferAll(trial_.progress);
    for (const auto& [node, reason] : after.contradictions()) {
      if (before.contradictions().contains(node)) continue;
      return EditCheck{EditCheck::State::Fails,
                       fmt::format("{} prevents it{}: {}", trial_.after.describe(node),
                                   sizes.dims.empty() ? "" : " at " + formatBindings(sizes), reason),
                       node};
    }
    return std::nullopt;
  }

  NamedTensors sampleOf(NamedTensors inputs, std::int64_t part) const {
    for (const Resizing& resizing : resizings_) {
      if (resizing.isOfBatch())
        inputs[resizing.input] = partOf(inputs.at(resizing.input), resizing.axis, part, resizing.was);
    }
    return inputs;
  }

  /// The first whose result for that sample depends on the others.
  NodeId firstMixingNode(std::int64_t part) const {
    constexpr std::int64_t kMostBytes = std::int64_t{256} << 20U;
    std::map<NodeId, Tensor> alone;
    std::int64_t bytes = 0;
    const auto keep = [&](NodeId id, const std::vector<Tensor>& results, double /*seconds*/) {
      if (results.empty() || !isFloating(results[0].type())) return;
      bytes += results[0].byteSize();
      if (bytes < kMostBytes) alone[id] = results[0];
    };
    NodeId found;
    const auto compare = [&](NodeId id, const std::vector<Tensor>& results, double /*seconds*/) {
      if (found || !alone.contains(id) || alone[id].rank() != results[0].rank()) return;
      const Shape& own = alone[id].shape();
      const auto axis =
          static_cast<std::size_t>(std::ranges::mismatch(own, results[0].shape()).in1 - own.begin());
      // Where the batch is merged into another size, its place in that is not known.
      if (axis < own.size() &&
          (own[axis] != resizings_.front().was || own[axis] * parts_ != results[0].shape()[axis]))
        return;
      if (!differenceOf(alone[id], axis < own.size() ? partOf(results[0], axis, part, own[axis]) : results[0],
                        1e-3)
               .complaint.empty())
        found = id;
    };
    try {
      Executor(trial_.before).run(sampleOf(inputs_, part), {.progress = trial_.progress, .afterNode = keep});
      Executor(trial_.after).run(inputs_, {.progress = trial_.progress, .afterNode = compare});
    } catch (const Error&) {
      return found;
    }
    return found;
  }

  const EditTrial& trial_;
  std::vector<Resizing> resizings_;
  std::int64_t parts_ = 1;
  /// Those of the latest run.
  NamedTensors inputs_;
};

}  // namespace

EditCheck checks::otherSizes(const EditTrial& trial) {
  std::optional<std::vector<Resizing>> resizings = resizingsIn(trial);
  if (!resizings)
    return {EditCheck::State::Changes, "it takes another rank, so the outputs cannot be compared"};
  return SizeCheck(trial, std::move(*resizings)).run();
}

}  // namespace gw
