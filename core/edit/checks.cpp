#include "core/edit/checks.h"

#include <cmath>

#include "core/base/text.h"
#include "core/edit/names.h"
#include "core/edit/pixels.h"
#include "core/graph/editor.h"
#include "core/run/executor.h"
#include "core/run/trial_inputs.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

using State = EditCheck::State;

std::string describeChange(const NamedTensors& before, const NamedTensors& after) {
  std::vector<std::string> parts;
  std::pair<double, std::string> largest{-1, {}};
  for (const auto& [name, now] : after) {
    const auto old = before.find(name);
    if (old == before.end()) {
      parts.push_back(fmt::format("'{}' is new", name));
    } else if (old->second.shape() != now.shape()) {
      parts.push_back(fmt::format("'{}' is {} instead of {}", name, formatShape(now.shape()),
                                  formatShape(old->second.shape())));
    } else if (!isNumeric(now.type()) || !isNumeric(old->second.type())) {
      parts.push_back(
          fmt::format("'{}' {}", name, now == old->second ? "stays the same" : "has other values"));
    } else {
      const Tensor usual = convert(old->second, ElementType::Float64);
      const Tensor changed = convert(now, ElementType::Float64);
      double magnitude = 0;
      double gap = 0;
      for (std::int64_t index = 0; index < usual.count(); ++index) {
        const double was = usual.values<double>()[index];
        const double is = changed.values<double>()[index];
        magnitude = std::max(magnitude, std::abs(was));
        if (was != is && !(std::isnan(was) && std::isnan(is)))
          gap = std::max(gap, std::isnan(was - is) ? HUGE_VAL : std::abs(was - is));
      }
      const auto brief = [](double number) { return formatNumber(roundToDigits(number, 2)); };
      if (gap <= largest.first) continue;
      largest = {gap, std::isinf(gap) ? fmt::format("'{}' has other NaNs or infinities", name)
                                      : fmt::format("'{}' moves by up to {}, where it reached {}", name,
                                                    brief(gap), brief(magnitude))};
    }
  }
  if (largest.first > 0 || (parts.empty() && largest.first == 0))
    parts.insert(parts.begin(), largest.first > 0 ? largest.second : "nothing moved in one run");
  parts.resize(std::min<std::size_t>(parts.size(), 2));
  return join(parts, "; ");
}

}  // namespace

EditCheck EditCheck::of(const Verification& verification) {
  if (verification.verdict == Verdict::NotVerified) return {State::NotVerified, verification.summary()};
  return {verification.verdict == Verdict::Verified ? State::Verified : State::Fails, verification.summary()};
}

TrialRun::TrialRun(const Model& model, int threads, const Progress& progress) {
  Executor executor(model);
  std::optional<Error> firstFailure;
  for (const Bindings& sizes : sizeCandidates(model, {})) {
    try {
      inputs = trialInputs(model, sizes, 0);
      outputs = executor.run(
          inputs,
          {.threads = threads, .progress = progress, .maxSubgraphRuns = RunOptions::kTrialSubgraphRuns});
      return;
    } catch (const Error& error) {
      if (!firstFailure) firstFailure = error;
    }
  }
  throw Error(firstFailure.value());
}

EditCheck checks::samePorts(const EditTrial& trial) {
  return EditCheck::of(compareModels(trial.before, trial.after, {.threads = trial.threads}, trial.progress));
}

/// Each output must be what that tensor was before, given what the new inputs were then.
EditCheck checks::sameTensors(const EditTrial& trial) {
  const Model& after = trial.after;
  Model probe = trial.before;
  Editor editor(probe);
  for (std::size_t index = probe.graph().inputs.size(); index-- > 0;) {
    const ValueId input = probe.graph().inputs[index].value;
    if (!after.value(input).isConstant()) continue;
    editor.removePort(PortSide::Input, index);
    editor.setWeight(input, after.value(input).weight);
  }
  editor.removePorts(PortSide::Output);
  for (const PortSide side : {PortSide::Output, PortSide::Input}) {
    for (const Port& port : after.graph().ports(side)) {
      if (side == PortSide::Output || !probe.value(port.value).isInput)
        editor.addPort(PortSide::Output, port);
    }
  }
  const auto runAfter = [&](const ModelRun& run, const NamedTensors& inputs, const NamedTensors& outputs) {
    NamedTensors given;
    for (const Port& port : after.graph().inputs) {
      const NamedTensors& source = probe.value(port.value).isInput ? inputs : outputs;
      if (const auto found = source.find(probe.value(port.value).name); found != source.end())
        given[after.value(port.value).name] = found->second;
    }
    const NamedTensors results = run(given);
    NamedTensors renamed;
    for (const Port& port : after.graph().outputs)
      renamed[probe.value(port.value).name] = results.at(after.value(port.value).name);
    return renamed;
  };
  return EditCheck::of(
      compareModels(probe, after, {.threads = trial.threads, .runSecond = runAfter}, trial.progress));
}

EditCheck checks::pixels(const EditTrial& trial) {
  const std::string& name = trial.edit["input"];
  const PixelFormat format(
      trial.edit, trial.before.graph().inputs[portNamed(trial.before, PortSide::Input, name)].declared);
  const auto runOnFloats = [&](const ModelRun& run, NamedTensors inputs, const NamedTensors& /*outputs*/) {
    inputs[name] = format.floatsOf(inputs.at(name));
    return run(inputs);
  };
  return EditCheck::of(compareModels(trial.after, trial.before,
                                     {.threads = trial.threads, .runSecond = runOnFloats}, trial.progress));
}

EditCheck checks::difference(const EditTrial& trial) {
  try {
    const TrialRun after(trial.after, trial.threads, trial.progress);
    NamedTensors inputs;
    for (const Port& port : trial.before.graph().inputs) {
      const auto given = after.inputs.find(trial.before.value(port.value).name);
      if (given != after.inputs.end()) inputs[given->first] = convert(given->second, port.declared.element);
    }
    const NamedTensors before = Executor(trial.before)
                                    .run(inputs, {.threads = trial.threads,
                                                  .progress = trial.progress,
                                                  .maxSubgraphRuns = RunOptions::kTrialSubgraphRuns});
    return {State::Changes, describeChange(before, after.outputs)};
  } catch (const Error& error) {
    return {State::Changes, fmt::format("by how much is unknown: {}", error.what())};
  }
}

}  // namespace gw
