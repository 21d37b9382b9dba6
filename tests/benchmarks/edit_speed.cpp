// Times how long edits of a model take to show in the window's left pane: edit_speed MODEL.onnx

#include <fmt/format.h>

#include <QApplication>
#include <QElapsedTimer>

#include "core/edit/names.h"
#include "core/graph/traversal.h"
#include "tests/support/edits.h"
#include "tests/support/graph_driver.h"
#include "ui/graph/document/edit_choices.h"
#include "ui/graph/graph_workspace.h"

using namespace gw;
using namespace gw::testing;

namespace {

qint64 millisecondsToShow(GraphDriver& user, const Edit& edit) {
  GraphDocument& document = user.window().graphWorkspace().document();
  QEventLoop waiting;
  QObject::connect(&document, &GraphDocument::editedChanged, &waiting, &QEventLoop::quit);
  QElapsedTimer clock;
  clock.start();
  addEdits(document, {edit});
  waiting.exec();
  user.before().repaint();
  const qint64 elapsed = clock.elapsed();
  if (!document.edited()->skippedEdits.empty()) throw Error(document.edited()->skippedEdits.begin()->second);
  document.history().undo();
  user.waitUntilIdle();
  return elapsed;
}

void timeEdits(const char* path) {
  GraphDriver user;
  user.open(QString::fromStdString(std::filesystem::absolute(path)));
  const Model model = user.window().graphWorkspace().document().opened()->model;
  const std::vector<NodeId> nodes = sortedNodes(model);
  const std::string input = namesFor(model, EditParameter::Type::Input).front();
  const std::string late = model.value(model.node(nodes.back()).input(0)).name;
  const std::string shape = join(*model.graph().inputs.front().declared.shape, ",",
                                 [](const Dim& size) { return std::to_string(size.number().value_or(8)); });
  for (const std::string& text :
       {"rename|" + input + "|renamed", "insert|" + late + "|Relu", "cut-after|" + late,
        fmt::format("input-shape|{}|{}", input, shape), std::string("opset|23")}) {
    std::array<qint64, 5> times{};
    for (qint64& time : times) time = millisecondsToShow(user, editIn(text));
    std::ranges::sort(times);
    fmt::print("{:12} {} ms ({} to {})\n", editIn(text).kind, times[2], times.front(), times.back());
  }
}

}  // namespace

int main(int argc, char** argv) try {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  if (argc != 2) return 2;
  timeEdits(argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
