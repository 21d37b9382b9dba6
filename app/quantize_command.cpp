#include "app/command.h"
#include "app/engine_arguments.h"
#include "app/measuring_arguments.h"
#include "app/model_argument.h"
#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/edit/names.h"
#include "core/onnx/model_file.h"
#include "core/ops/integer_ports.h"
#include "core/quantize/quantizer.h"
#include "core/stages/analysis.h"
#include "core/stages/report.h"
#include "ui/common/image_decoder.h"

namespace gw {
namespace {

struct QuantizeArguments {
  std::string model;
  std::string output;
  std::string report;
  std::string precision;
  std::vector<std::string> keptInFloat;
  bool convertsAll = false;
  bool hasIntegerPorts = false;
  MeasuringArguments measuring;
  EngineArguments engine;
};

Recipe recipeOf(const QuantizeArguments& given, const ModelArgument& model, FileGate& gate) {
  Recipe recipe = model.recipe.upTo(StageId::Quantized);
  recipe.bindings = model.bindingsOr(given.engine.bindings());
  QuantizeOptions& options = recipe.quantize = given.measuring.over(recipe.quantize, gate);
  if (given.precision.empty() && !options.isOn) failUsage("--to is needed: {}", join(kPrecisionNames, ", "));
  options.isOn = true;
  if (!given.precision.empty())
    options.setPrecision(static_cast<Precision>(indexNamed(kPrecisionNames, given.precision, "precision")));
  const bool isInteger = options.settings.precision == Precision::Int8;
  if (given.hasIntegerPorts && !isInteger) failUsage("--integer-ports is for --to int8");
  options.settings.hasIntegerPorts = isInteger && (options.settings.hasIntegerPorts || given.hasIntegerPorts);
  if (given.convertsAll) options.floatCount = 0;
  return recipe;
}

/// A node of the opened model stands for those that it was reduced to.
std::vector<std::string> layersNamed(const StagedModel& reduced, const std::string& name) {
  const std::vector<std::string> names = namesFor(reduced.model, EditParameter::Type::Node);
  const bool isInResult = std::ranges::count(names, name) > 0 || findTensor(reduced.model, name);
  std::vector<std::string> layers;
  for (const NodeId node : isInResult ? std::vector{nodeNamed(reduced.model, name)}
                                      : reduced.provenance.inResult(nodeNamed(reduced.input->model, name)))
    layers.push_back(layerNameOf(reduced.model, node));
  return layers;
}

void printOutcome(const StagedModel& quantized, const Verification& verification) {
  constexpr std::size_t kMostListed = 12;
  const Model& model = quantized.model;
  const std::string rule = conversionRuleOf(quantized.study->settings.precision);
  fmt::print("{} converted, {} kept in float\n",
             formatCount(std::ranges::count(quantized.journal, rule, &Rewrite::rule), "layer"),
             formatCount(std::ssize(quantized.nearMisses)));
  for (std::size_t listed = 0;
       const auto& [node, misses] : std::map(quantized.nearMisses.begin(), quantized.nearMisses.end())) {
    if (listed++ < kMostListed) fmt::print("  {}: {}\n", model.describe(node), misses.front().reason);
  }
  for (const PortSide side : {PortSide::Input, PortSide::Output}) {
    for (const Port& port : model.graph().ports(side)) {
      if (const std::optional<Quantization> how = quantizationOfPort(model, port))
        fmt::print("'{}' has the scale {} and the zero point {}\n", model.value(port.value).name, how->scale,
                   how->zero);
    }
  }
  fmt::print("{}\n{}", verification.summary(),
             verification.measured ? formatMeasurement(*verification.measured) : "");
  const Costs costs = measureCosts(quantized, quantized.recipe.bindingsFor(model), verification.sizes);
  const auto bytesText = [](std::optional<std::int64_t> bytes) {
    return bytes ? formatBytes(*bytes) : "unknown";
  };
  const auto timeText = [](const ModelCost& cost) {
    return cost.total.seconds ? formatSeconds(*cost.total.seconds) : "unknown";
  };
  const auto& [before, after] = costs.footprints;
  fmt::print("file {} -> {}, arena {} -> {}, time here {} -> {}\n", bytesText(before.fileBytes),
             bytesText(after.fileBytes), bytesText(before.arenaBytes), bytesText(after.arenaBytes),
             timeText(costs.before), timeText(costs.after));
}

void quantizeFile(const QuantizeArguments& given, FileGate& gate) {
  gate.writes(given.output, FileRole::DerivedModel);
  gate.writes(given.report, FileRole::Report);
  const ModelArgument model(given.model, gate);
  Recipe recipe = recipeOf(given, model, gate);
  model.reviewEdits(availableThreads());
  const StagedModelPtr reduced = model.run(recipe.upTo(StageId::Reduced));
  for (const std::string& name : given.keptInFloat) {
    for (const std::string& layer : layersNamed(*reduced, name)) recipe.quantize.staysInFloat[layer] = true;
  }
  const StagedModelPtr quantized = model.run(recipe, reduced);
  for (const std::string& warning : quantized->warnings) fmt::print(stderr, "warning: {}\n", warning);

  Verification verification = verifyWithRecipe(*quantized, recipe, decodeImage);
  if (verification.verdict == Verdict::Differs)
    refuse("nothing was written, since the quantized model {}", verification.summary());
  std::erase_if(verification.notes,
                [&](const std::string& note) { return std::ranges::count(quantized->warnings, note) > 0; });
  printNote(saveModel(quantized->model, given.output));
  if (!given.report.empty()) writeFileAtomically(given.report, formatReport(*quantized, verification));
  printOutcome(*quantized, verification);
  printNotes(verification);
  if (verification.measured && verification.measured->damage.strainOn(recipe.quantize.bar) > 1)
    fmt::print(stderr, "warning: it misses the bar: {}\n",
               verification.measured->damage.shortfallAt(recipe.quantize.bar));
}

}  // namespace

Command quantizeCommand() {
  const auto given = std::make_shared<QuantizeArguments>();
  return {
      "quantize", "Convert a model to int8 or float16, and measure what that costs",
      given->measuring.after(
          {{"MODEL", &given->model, "", "A model, or a project with its choices", true},
           {"--to", &given->precision, "TYPE", "int8, float16, int8-weights or int4-weights"},
           {"-o,--output", &given->output, "OUT.onnx", "Where to write it", true},
           {"--all", &given->convertsAll, "", "Convert every layer that can be, whatever it costs"},
           {"--keep-float", &given->keptInFloat, "NODE", "Leave a layer in float32; may be repeated"},
           {"--integer-ports", &given->hasIntegerPorts, "", "Take and give int8, as on a microcontroller"},
           {"--report", &given->report, "FILE.json", "Also write the figures and each layer's sensitivity"},
           given->engine.shapeArgument(),
           given->engine.dimArgument()}),
      [given](FileGate& gate) { quantizeFile(*given, gate); }};
}

}  // namespace gw
