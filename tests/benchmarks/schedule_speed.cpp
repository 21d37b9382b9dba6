// Times one move of a drag in the Schedules workspace, with its repaint, for short and for long schedules.

#include <cmath>
#include <ctime>

#include <fmt/core.h>

#include <QApplication>
#include <QTest>

#include "core/schedule/editing.h"
#include "ui/schedule/schedule_plot.h"
#include "ui/schedule/schedule_workspace.h"

using namespace gw;

namespace {

void timeDrag(const char* name, const Schedule& schedule, std::int64_t steps) {
  constexpr int kMoves = 100;
  ScheduleWorkspace workspace;
  workspace.resize(1400, 850);
  workspace.show();
  workspace.document().replace({{steps}, {{name, schedule}}});
  QApplication::processEvents();
  SchedulePlot& plot = *workspace.findChild<SchedulePlot*>();
  const QPoint start = plot.pixelOf(handlesOf(schedule, static_cast<double>(steps)).front()).toPoint();
  QTest::mousePress(&plot, Qt::LeftButton, {}, start);
  const std::clock_t before = std::clock();
  for (int move = 1; move <= kMoves; ++move) {
    QTest::mouseMove(&plot, start + QPoint(0, move % 2 == 0 ? 20 : 40));
    QApplication::processEvents();
  }
  const double milliseconds = 1000.0 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / kMoves;
  fmt::print("{}: {:.1f} ms a move{}\n", name, milliseconds,
             workspace.hasUnsavedEdits() ? "" : ", but nothing moved");
  QTest::mouseRelease(&plot, Qt::LeftButton);
}

Schedule wavyMap(int count) {
  std::vector<SchedulePoint> points;
  points.reserve(count);
  for (int index = 0; index < count; ++index)
    points.push_back({index * 100, 0.06 + 0.04 * std::cos(20.0 * index / count)});
  return Schedule::map(ScheduleUnit::Iteration, points);
}

}  // namespace

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  const ScheduleKind& restarts = kindNamed("CosineAnnealingWarmRestarts");
  timeDrag("2,000 steps", exampleOf(restarts, 2000, 0.1), 2000);
  timeDrag("10,000,000 steps", exampleOf(restarts, 1e7, 0.1), 10'000'000);
  timeDrag("20 points", wavyMap(20), 2000);
  timeDrag("100,000 points", wavyMap(100'000), 10'000'000);
}
