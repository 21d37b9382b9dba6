// Measures what the Train workspace's thread uses while a run goes on, beside what training uses.

#include <ctime>

#include <fmt/core.h>

#include <QApplication>
#include <QTemporaryDir>
#include <QTimer>

#include "ui/shell/main_window.h"
#include "ui/train/train_workspace.h"

using namespace gw;

namespace {

double cpuSecondsOf(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

void letRun(int seconds) {
  QEventLoop loop;
  QTimer::singleShot(1000 * seconds, &loop, &QEventLoop::quit);
  loop.exec();
}

}  // namespace

int main(int argc, char** argv) {
  const QTemporaryDir home;
  for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME"}) qputenv(variable, home.path().toUtf8());
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  MainWindow window;
  window.resize(1440, 900);
  window.show();
  window.findChild<QAction*>("train")->trigger();
  window.trainWorkspace().setup().edit({}, [](TrainChoices& choices) { choices.network = {.epochs = 1000}; });
  window.findChild<QAction*>("trainSample")->trigger();
  letRun(10);
  const double windowBefore = cpuSecondsOf(CLOCK_THREAD_CPUTIME_ID);
  const double allBefore = cpuSecondsOf(CLOCK_PROCESS_CPUTIME_ID);
  letRun(20);
  const double charts = cpuSecondsOf(CLOCK_THREAD_CPUTIME_ID) - windowBefore;
  const double training = cpuSecondsOf(CLOCK_PROCESS_CPUTIME_ID) - allBefore - charts;
  fmt::print("by step {}, the window uses {:.1f}% of what training on one thread does\n",
             window.trainWorkspace().runs().selected()->readings.latest.step, 100 * charts / training);
}
