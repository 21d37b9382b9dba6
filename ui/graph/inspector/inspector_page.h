#pragma once

#include <QAction>
#include <QCoreApplication>

#include "core/onnx/metadata.h"
#include "ui/graph/document/graph_document.h"
#include "ui/graph/inspector/page_writer.h"

namespace gw {

/// The workspace's actions that pages offer as links.
struct InspectorActions {
  QAction* open;
  QAction* focus;
  QAction* pin;
  QAction* veto;
  QAction* extract;
  QAction* stopComparing;
  QAction* showValues;
  QAction* keepInFloat;
  /// Those that choose the stage to compare.
  QList<QAction*> stages;
  /// The edits that suit the selection.
  std::function<QList<QAction*>()> edits;
};

/// A page being written about a document, with the links and lists that every kind of page uses.
class InspectorPage : public PageWriter {
  Q_DECLARE_TR_FUNCTIONS(Inspector)

 public:
  static constexpr std::size_t kMostListed = 24;

  InspectorPage(const GraphDocument& shown, const InspectorActions& offered)
      : document(shown), actions(offered), before(*shown.before()), reduced(shown.reduced()) {}

  /// A node of the Before side is shown as it is there, and any other as the reduction made it.
  Side sideOf(NodeId id) const;
  const Model& modelOf(Side side) const { return side == Side::Before ? before.model : reduced->model; }

  QString nounOfEntries() const;
  static QString portLink(const std::string& name) {
    return "port:" + QByteArray::fromStdString(name).toHex();
  }
  Cell linkTo(NodeId id) const;
  Cell linkTo(std::size_t rewrite) const;
  static QString weightLink(Side side, ValueId id) {
    return QString(side == Side::Before ? "before:%1" : "after:%1").arg(id.index);
  }
  Cell actionLink(const QString& text, QAction* action) {
    linked << action;
    return {text, QString("action:%1").arg(linked.size() - 1)};
  }

  template <class Item, class Write>
  void list(const QString& heading, const std::vector<Item>& items, const Write& writeOne) {
    if (items.empty()) return;
    section(heading);
    for (std::size_t index = 0; index < std::min(items.size(), kMostListed); ++index) writeOne(items[index]);
    if (items.size() > kMostListed) hint(tr("and %1 more").arg(count(std::ssize(items) - kMostListed)));
  }

  void nodes(const QString& heading, const std::vector<NodeId>& ids);
  void properties(const QString& heading, const Properties& all);
  void measuredSizes();
  void editLinks();

  static QString count(std::int64_t number);
  static QString describe(const Tensor& tensor);

  const GraphDocument& document;
  const InspectorActions& actions;
  /// By the number in their links.
  QList<QAction*> linked;
  const StagedModel& before;
  const StagedModel* reduced;
};

void writeModelPage(InspectorPage& page);
void writePortPage(InspectorPage& page, const std::string& name);
void writeEdgePage(InspectorPage& page, PickedEdge edge);
void writeNodePage(InspectorPage& page, NodeId id);
void writeNodesPage(InspectorPage& page, const Selection& selection);
/// A section on the selected layer, while the Quantized stage is shown.
void writeQuantization(InspectorPage& page);
/// A section on each output, if the verdict is a measurement.
void writeMeasurement(InspectorPage& page);
void writeRewritePage(InspectorPage& page, std::size_t index);

}  // namespace gw
