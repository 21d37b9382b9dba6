// Times the layout of deep transformers, and frames while panning through them.

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include <fmt/core.h>

#include <QApplication>

#include "core/reduce/rules/standard_sets.h"
#include "tests/support/deep_model.h"
#include "ui/graph/canvas/graph_canvas.h"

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

constexpr std::array kScales{0.9, 0.45, 0.0};

/// One size of model, with its best times so far.
class Specimen {
 public:
  explicit Specimen(int nodes) : nodes_(nodes), model_(testing::deepModel(nodes / 20)) {
    const Reduction reduction = reduce(model_, standardSets());
    const Provenance provenance(model_, reduction);
    const auto facts = std::make_shared<FactTable>(model_);
    facts->inferAll();
    canvas_.resize(1200, 900);
    canvas_.setScene(
        Scene::of(std::make_shared<const Drawing>(draw(outlineOf(model_), options_)), &provenance));
    canvas_.setFacts(facts, {});
    frames_.fill(HUGE_VAL);
  }

  /// Small models are laid out repeatedly, so that every size is timed over a like stretch of the machine's
  /// load.
  void measure() {
    const int repeats = 100'000 / nodes_;
    const auto layOutAll = [&] {
      for (int repeat = 0; repeat < repeats; ++repeat) draw(outlineOf(model_), options_);
    };
    layout_ = std::min(layout_, cpuSeconds(layOutAll) / repeats);
    for (std::size_t index = 0; index < kScales.size(); ++index)
      frames_[index] = std::min(frames_[index], frameSeconds(canvas_, kScales[index]));
  }

  void print() const {
    fmt::print(
        "{:>7} nodes: layout {:7.1f} ms; a frame {:.1f} ms at 90%, {:.1f} ms at 45%, {:.1f} ms when fitted\n",
        nodes_, layout_ * 1000, frames_[0] * 1000, frames_[1] * 1000, frames_[2] * 1000);
  }

 private:
  int nodes_;
  Model model_;
  DrawOptions options_{canvasMetrics()};
  GraphCanvas canvas_;
  double layout_ = HUGE_VAL;
  std::array<double, kScales.size()> frames_{};
};

}  // namespace

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  std::array specimens{Specimen(1'000), Specimen(10'000), Specimen(100'000)};
  for (int round = 0; round < 4; ++round) std::ranges::for_each(specimens, &Specimen::measure);
  std::ranges::for_each(specimens, &Specimen::print);
}
