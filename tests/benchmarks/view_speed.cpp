// Times the layout of deep transformers, and frames while panning through them and through their memory maps.

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include <fmt/format.h>

#include <QApplication>
#include <QProcess>

#include "core/reduce/rules/standard_sets.h"
#include "tests/support/deep_model.h"
#include "ui/graph/canvas/graph_canvas.h"
#include "ui/memory/map_canvas.h"

using namespace gw;

namespace {

template <class Work>
double cpuSeconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// The median of frames at places spread over the whole drawing. A scale of zero shows all of it.
double frameSeconds(GraphCanvas& canvas, double scale) {
  constexpr int kFrames = 101;
  const Size size = canvas.scene().drawing->layout.size;
  QImage frame(canvas.size(), QImage::Format_RGB32);
  std::vector<double> times;
  times.reserve(kFrames);
  for (int index = 0; index < kFrames; ++index) {
    const Camera camera{{size.width / 2, size.height * index / kFrames}, scale};
    times.push_back(cpuSeconds([&] {
      canvas.setCamera(scale > 0 ? canvas.withoutBlankEnds(camera) : canvas.fittingCamera());
      canvas.render(&frame);
    }));
  }
  std::ranges::sort(times);
  return times[kFrames / 2];
}

constexpr std::array kSizes{1'000, 10'000, 100'000};
constexpr int kRounds = 4;

/// Each in a process of its own: after a large layout the heap is scattered, which would slow the small ones
/// and flatter the ratio.
void timeLayouts(const QString& frames) {
  std::vector<double> best(kSizes.size(), HUGE_VAL);
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t size = 0; size < kSizes.size(); ++size) {
      QProcess child;
      child.start(QApplication::applicationFilePath(), {QString::number(kSizes.at(size)), frames});
      child.waitForFinished(-1);
      best[size] = std::min(best[size], std::stod(child.readAllStandardOutput().toStdString()));
    }
  }
  fmt::print("layout {} frames: {:.1f} ms\n", frames.toStdString(), fmt::join(best, ", "));
}

Model modelOf(int nodes) {
  return testing::deepModel(nodes / 20);
}

Scene sceneOf(const Model& model) {
  const Derivation reduction = reduce(model, standardSets());
  const Provenance provenance(model, reduction);
  Scene scene = Scene::of(std::make_shared<const Drawing>(
                              draw(outlineOf(model), {.metrics = canvasMetrics(), .hasFrames = true})),
                          &provenance);
  const auto facts = std::make_shared<FactTable>(model);
  facts->inferAll();
  scene.facts = facts;
  return scene;
}

void timeFrames(const std::vector<Model>& models) {
  std::array<GraphCanvas, kSizes.size()> canvases;
  for (std::size_t size = 0; size < models.size(); ++size) {
    canvases.at(size).resize(1200, 900);
    canvases.at(size).setScene(sceneOf(models[size]));
  }
  for (const double scale : {0.9, 0.45, 0.0}) {
    std::vector<double> best(models.size(), HUGE_VAL);
    for (int round = 0; round < kRounds; ++round) {
      for (std::size_t size = 0; size < models.size(); ++size)
        best[size] = std::min(best[size], frameSeconds(canvases.at(size), scale) * 1000);
    }
    fmt::print("a frame at the scale {}: {:.1f} ms\n", scale, fmt::join(best, ", "));
  }
}

void timeMemoryMaps(const std::vector<Model>& models) {
  constexpr int kFrames = 101;
  for (const Model& model : models) {
    PlanSubject subject{.model = std::make_shared<const Model>(model)};
    subject.sizes = suggestedSizes(model, {}).value();
    MapCanvas canvas;
    canvas.resize(1200, 900);
    const double planning =
        cpuSeconds([&] { canvas.setScene(MapScene(mapPlan(subject, {}), std::nullopt)); });
    canvas.setTop(canvas.scene().wholeArea().top);
    const Plan& plan = canvas.scene().planned->plan();
    fmt::print("{} tensors: planned in {:.0f} ms, {}; a frame", plan.tensors.size(), planning * 1000,
               describeGap(plan));
    QImage frame(canvas.size(), QImage::Format_RGB32);
    for (const double share : {200.0 / static_cast<double>(plan.order.size()), 1.0}) {
      const double seconds = cpuSeconds([&] {
        for (int index = 0; index < kFrames; ++index) {
          canvas.setZoom({1.0 * index / kFrames, 1.0 * index / kFrames + share});
          canvas.render(&frame);
        }
      });
      fmt::print(" of {} {:.1f} ms", share < 1 ? "200 steps" : "all", seconds / kFrames * 1000);
    }
    fmt::print("\n");
  }
}

}  // namespace

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  if (argc > 1) {
    const Model model = modelOf(std::stoi(argv[1]));
    const DrawOptions options{.metrics = canvasMetrics(),
                              .hasFrames = QApplication::arguments().back() == "with"};
    fmt::print("{}\n", cpuSeconds([&] { draw(outlineOf(model), options); }) * 1000);
    return 0;
  }
  fmt::print("nodes: {}\n", fmt::join(kSizes, ", "));
  for (const char* frames : {"without", "with"}) timeLayouts(frames);
  std::vector<Model> models(kSizes.size());
  std::ranges::transform(kSizes, models.begin(), modelOf);
  timeFrames(models);
  timeMemoryMaps(models);
}
