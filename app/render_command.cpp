#include <memory>

#include "app/command.h"
#include "app/engine_arguments.h"
#include "app/headless.h"
#include "app/model_argument.h"
#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/layout/geometry_json.h"
#include "core/onnx/model_file.h"
#include "core/pictures/pictures.h"
#include "core/stages/analysis.h"
#include "ui/graph/canvas/box_painter.h"
#include "ui/graph/canvas/graph_painter.h"
#include "ui/graph/canvas/scene_export.h"
#include "ui/memory/map_export.h"

namespace gw {
namespace {

struct RenderArguments {
  std::string model;
  std::string output;
  std::string view;
  std::string against;
  bool overview = false;
  bool frames = false;
  bool foldsQuantization = false;
  EngineArguments engine;
};

bool showsDifference(const RenderArguments& arguments) {
  const std::string view = lowerCase(arguments.view);
  if (!view.empty() && view != "graph" && view != "diff" && view != "memory")
    failUsage("--view is graph, diff or memory, not '{}'", arguments.view);
  if (view == "memory" && !isPictureFile(arguments.output))
    failUsage("the memory map is a .svg, .png or .pdf picture; 'graphwright memory' writes the plan");
  if (!view.empty() && view != "diff" && !arguments.against.empty()) failUsage("--against needs --view diff");
  return view == "diff" || !arguments.against.empty();
}

void run(const RenderArguments& arguments, FileGate& gate) {
  const bool isDiff = showsDifference(arguments);
  const bool wantsGeometry = lowerCase(arguments.output).ends_with(".json");
  if (!wantsGeometry && !isPictureFile(arguments.output))
    failUsage("{} must end in .svg, .png, .pdf or .json", arguments.output);

  const auto application = headlessApplication();
  const Bindings given = arguments.engine.bindings();
  gate.reads(arguments.against, FileRole::SecondModel);
  gate.writes(arguments.output, FileRole::Export);
  const ModelArgument model(arguments.model, gate);
  const Bindings sizes = model.bindingsOr(given);
  const StagedModelPtr opened = isDiff && arguments.against.empty()
                                    ? model.run(model.recipe.upTo(stageBeforeLast(model.recipe)))
                                    : model.last();
  Recipe recipe = model.recipe;
  recipe.comparedWith = arguments.against;
  if (opened->id() >= StageId::Reduced) recipe.comparedStage = opened->id();
  if (lowerCase(arguments.view) == "memory") {
    const auto planned =
        mapPlan({opened->source.displayName(), modelIn(opened), sizes}, model.recipe.memory.options);
    if (const std::vector<std::string> dims = planned->plan().dimsToBind(); !dims.empty())
      failUsage("the memory map needs --dim or --shape for {}", join(dims, ", "));
    return exportMaps({MapScene(planned, std::nullopt)}, arguments.output);
  }
  std::shared_ptr<const Moment> moment;
  if (isDiff) moment = std::make_shared<const Moment>(model.run(recipe, opened));
  if (moment) declareDataFiles(gate, moment->model());
  const View view{.collapsed = arguments.overview ? overviewOf(outlineOf(opened->model)) : Collapsed(),
                  .isOverlay = isDiff,
                  .foldsQuantization = arguments.foldsQuantization,
                  .hasFrames = arguments.frames};
  const Picture picture = drawPictures(opened->model, moment, view, canvasMetrics()).before;
  if (!picture.drawing) fail("{}", picture.problem);
  if (wantsGeometry)
    return writeFileAtomically(arguments.output, formatGeometry(*picture.drawing, opened->model));

  Scene scene = Scene::of(picture.drawing, moment ? &moment->provenance() : nullptr);
  scene.facts = inferShapes(modelIn(opened), sizes);
  if (moment) scene.laterFacts = inferShapes({moment, &moment->model()}, sizes);
  if (exportScene(scene, arguments.output) < kTextFromScale)
    fmt::print(stderr, "warning: the graph is too large for a PNG with text; try --overview, SVG or PDF\n");
}

}  // namespace

Command renderCommand() {
  const auto arguments = std::make_shared<RenderArguments>();
  return {"render",
          "Draw a model, or its difference from its reduction or from another model",
          {{"MODEL", &arguments->model, "", "The ONNX model, or a project", true},
           {"-o,--output", &arguments->output, "OUT",
            "A .svg, .png or .pdf picture, or the geometry as .json", true},
           {"--view", &arguments->view, "VIEW",
            "graph (the default), diff for before and after in one, or memory"},
           arguments->engine.shapeArgument(),
           arguments->engine.dimArgument(),
           {"--against", &arguments->against, "OTHER.onnx",
            "Show the difference from this model instead of the reduction"},
           {"--overview", &arguments->overview, "",
            "Collapse a large model's groups, as the window does at first"},
           {"--frames", &arguments->frames, "", "Draw a frame around each open group"},
           {"--fold-quantization", &arguments->foldsQuantization, "",
            "Draw QuantizeLinear and DequantizeLinear pairs as marks on edges"}},
          [arguments](FileGate& gate) { run(*arguments, gate); }};
}

}  // namespace gw
