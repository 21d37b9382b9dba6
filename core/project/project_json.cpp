#include "core/project/project_json.h"

#include "core/data/source_fields.h"
#include "core/edit/edit_list.h"
#include "core/memory/planner.h"
#include "core/quantize/study.h"
#include "core/run/difference.h"
#include "core/samples/samples.h"
#include "core/schedule/json_document.h"
#include "core/schedule/set_json.h"
#include "core/train/settings_fields.h"

namespace gw {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kProjectFormat = "graphwright-project";
constexpr std::size_t kMostObjections = 1'000'000;

// Each is indexed by its enum.

constexpr std::array kLevels{"essential"sv, "normal"sv, "expensive"sv};
constexpr std::array kPlacements{"append"sv, "greedy"sv, "search"sv};
constexpr std::array kAlternatives{"other_model"sv, "best"sv,     "greedy"sv,       "append"sv,
                                   "views"sv,       "in_place"sv, "reordering"sv,   "search"sv,
                                   "kept_inputs"sv, "integer"sv,  "other_runtime"sv};
constexpr std::array kForms{"warm_up_and_cosine"sv, "linear"sv, "constant"sv, "drops"sv, "drawn"sv};
constexpr std::array kEnds{"stopped"sv, "finished"sv, "diverged"sv};

/// Vetoes or pins.
template <class Objection>
void describeObjections(JsonFields& outer, std::string_view key, std::set<Objection>& objections) {
  std::vector<Objection> list(objections.begin(), objections.end());
  outer.objects(key, list, kMostObjections, [](JsonFields& fields, Objection& objection) {
    if constexpr (std::is_same_v<Objection, Veto>) fields.value("rule", objection.rule);
    fields.value("tensor", objection.tensor);
    std::int64_t graph = std::max(objection.graph.index, 0);
    fields.value("graph", graph);
    if (graph < 0 || graph > INT32_MAX) fail("there is no graph {}", graph);
    objection.graph = GraphId::at(graph);
  });
  objections = {list.begin(), list.end()};
}

void describe(JsonFields& fields, MemoryRecipe& memory) {
  PlanOptions& options = memory.options;
  fields.value("plan_original", memory.plansOriginal);
  fields.choice("placement", options.placement, kPlacements);
  fields.choice("runtime", options.runtime, kRuntimeNames);
  fields.value("views", options.views);
  fields.value("in_place", options.inPlace);
  fields.value("reorder", options.reorders);
  fields.value("keep_inputs", options.keepsInputs);
  fields.value("integer", options.runsIntegers);
  fields.value("keep_offsets", memory.keepsOffsets);
  fields.value("alignment", options.alignment);
  fields.value("capacity", options.capacity);
  fields.value("effort", options.effort);
  fields.value("budget", memory.budget);
  fields.choice("shown_beside", memory.shownBeside, kAlternatives);
  requireValid(options);
  if (std::min(options.capacity.value_or(0), memory.budget.value_or(0)) < 0)
    fail("the budget and the capacity cannot be negative");
}

void describe(JsonFields& root, ModelChoices& model) {
  Recipe& recipe = model.recipe;
  root.object("model", [&](JsonFields& fields) {
    fields.value("path", model.source.path);
    fields.value("name", model.source.sample);
    if (model.source.path.empty() && model.hasModel()) sampleNamed(model.source.sample);
  });
  describeEdits(root, recipe.edits);
  root.object("verification", [&](JsonFields& fields) {
    fields.value("dims", recipe.bindings.dims);
    fields.value("shapes", recipe.bindings.inputs);
    fields.value("inputs", recipe.inputsFile);
    fields.value("tolerance", recipe.tolerance);
    if (recipe.tolerance && !isTolerance(*recipe.tolerance)) fail("the tolerance must be from 0 to below 1");
    fields.value("compared_with", recipe.comparedWith);
    fields.choice("compared_stage", recipe.comparedStage, kStageNames);
    if (!recipe.isComparing()) recipe.comparedStage = StageId::Edited;
    for (const auto& entry : recipe.bindings.inputs) elementCount(entry.second);
  });
  root.object("reduction", [&](JsonFields& fields) {
    fields.choice("level", recipe.reduce.level, kLevels);
    fields.value("skip", recipe.reduce.skippedRules);
    fields.value("fold_limit", recipe.reduce.foldLimitBytes);
    fields.value("keep_rounding", recipe.reduce.keepsRounding);
    describeObjections(fields, "vetoes", recipe.reduce.vetoes);
    describeObjections(fields, "pins", recipe.pins);
    if (recipe.reduce.foldLimitBytes < 0) fail("the fold limit cannot be negative");
  });
  root.object("memory", [&](JsonFields& fields) { describe(fields, recipe.memory); });
  root.object("quantization", [&](JsonFields& fields) { describe(fields, recipe.quantize); });
  root.object("fitting", [&](JsonFields& fields) {
    fields.value("capacity", recipe.capacity);
    if (recipe.capacity.value_or(0) < 0) fail("the capacity cannot be negative");
  });
}

void describeSchedules(JsonFields& fields, std::optional<ScheduleSet>& set) {
  if (!fields.isReading()) return fields.put("schedules", set ? formatScheduleSet(*set) : "null");
  if (const Json* given = fields.take("schedules"))
    set = explainFailure([] { return jsonString("schedules"); }, [&] { return readScheduleSet(*given); });
}

void describeWords(JsonFields& fields, TrainChoices& choices) {
  EmbeddingSettings& words = choices.words;
  fields.value("text", choices.text);
  fields.value("min_count", choices.corpus.leastCount);
  fields.value("keep_spelling", choices.corpus.keepsSpelling);
  fields.choice("method", words.method, kEmbeddingMethodNames);
  fields.value("width", words.width);
  fields.value("window", words.window);
  fields.value("negatives", words.negatives);
  fields.value("hierarchical_softmax", words.usesTree);
  fields.value("subsampling", words.subsampling);
  fields.value("epochs", words.epochs);
  fields.value("seed", words.seed);
  fields.value("shards", words.shards);
  fields.value("frame", words.frame);
}

void describeValidation(JsonFields& fields, StoredRun& run) {
  Evaluation last = run.validation.value_or(Evaluation());
  std::optional<double> loss = run.validation ? std::optional(last.loss) : std::nullopt;
  fields.value("loss", loss);
  fields.value("accuracy", last.accuracy);
  fields.value("r2", last.r2);
  fields.value("classes", run.classNames);
  fields.value("confusion", last.confusion);
  const auto isCount = [](std::int64_t count) { return count >= 0 && count <= INT64_MAX >> 24U; };
  if (!last.confusion.empty() && (last.confusion.size() != run.classNames.size() * run.classNames.size() ||
                                  !std::ranges::all_of(last.confusion, isCount)))
    fail("the confusion matrix must have a count for each pair of classes");
  if (loss) run.validation = Evaluation{*loss, last.accuracy, last.confusion, last.r2};
}

void describe(JsonFields& fields, StoredRun& run) {
  fields.value("name", run.name);
  fields.value("id", run.id);
  fields.choice("end", run.end, kEnds);
  fields.value("shown", run.isShown);
  fields.value("steps", run.steps);
  fields.value("total_steps", run.totalSteps);
  fields.value("result", run.resultFile);
  fields.value("data", run.dataPath);
  fields.value("steps_per_epoch", run.stepsPerEpoch);
  fields.value("facts", run.facts);
  describeBest(fields, run.history.best);
  if (std::min({run.steps, run.totalSteps, run.stepsPerEpoch}) < 0) fail("steps cannot be negative");
  fields.object("validation", [&](JsonFields& inner) { describeValidation(inner, run); });
  fields.object("curves", [&](JsonFields& curves) {
    for (const auto& [key, curve] : RunHistory::kCurves) {
      std::vector<double> numbers = (run.history.*curve).flattened();
      curves.value(key, numbers);
      run.history.*curve = BoundedSeries::fromFlattened(numbers);
    }
  });
}

void describe(JsonFields& fields, Training& training) {
  TrainChoices& choices = training.choices;
  fields.value("train_words", choices.trainsWords);
  fields.value("data", choices.data.path);
  describeReading(fields, choices.data);
  fields.value("keep_best", choices.keepsBest);
  fields.value("momentum", choices.momentum);
  fields.value("weight_decay", choices.decay);
  fields.object("network", [&](JsonFields& inner) { describe(inner, choices.network); });
  fields.object("words", [&](JsonFields& inner) { describeWords(inner, choices); });
  choices.requireValid();
  fields.choice("form", training.form, kForms);
  describeSchedules(fields, training.schedule);
  fields.object("other_task", [&](JsonFields& inner) {
    inner.choice("form", training.parkedForm, kForms);
    describeSchedules(inner, training.parkedSchedule);
  });
  fields.objects("runs", training.runs, Training::kMostRuns,
                 [](JsonFields& inner, StoredRun& run) { describe(inner, run); });
}

void describe(JsonFields& root, Project& project) {
  std::string format(kProjectFormat);
  std::int64_t version = Project::kVersion;
  root.value("format", format);
  root.value("version", version);
  if (root.isReading() || !project.recovers.empty()) root.value("recovers", project.recovers);
  describe(root, project.model);
  describeSchedules(root, project.schedules);
  root.object("training", [&](JsonFields& fields) { describe(fields, project.training); });
}

}  // namespace

std::string formatProject(Project project, const std::filesystem::path& folder) {
  std::string text = JsonFields::write([&](JsonFields& root) { describe(root, project); }, folder) + '\n';
  if (text.size() > kMaxJsonBytes)
    fail("the project would be larger than {}, the limit; shorten its schedules", formatBytes(kMaxJsonBytes));
  return text;
}

Project parseProject(std::string_view text, const std::filesystem::path& folder, Notes& notes) {
  const Json root = parseJson(text);
  requireFormat(root, kProjectFormat, Project::kVersion, "project");
  Project project;
  std::vector<std::string> unknown;
  try {
    unknown = JsonFields::read(root, [&](JsonFields& fields) { describe(fields, project); }, folder);
  } catch (const Error& error) {
    fail("{}", error.what());  // A setting that would be wrong usage elsewhere makes the file invalid here.
  }
  if (!unknown.empty())
    notes.push_back(fmt::format("Unknown settings are left out: {}.", join(unknown, ", ").substr(0, 300)));
  return project;
}

}  // namespace gw
