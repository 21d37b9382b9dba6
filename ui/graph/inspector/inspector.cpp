#include "ui/graph/inspector/inspector.h"

#include <QScrollBar>
#include <QTimer>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/graph/document/rewrite_choices.h"
#include "ui/graph/panes/view_moves.h"

namespace gw {

Inspector::Inspector(GraphDocument& document) : document_(document) {
  setObjectName("inspector");
  setFrameShape(QFrame::NoFrame);
  setOpenLinks(false);
  setAcceptDrops(false);
  setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  QTextBrowser::document()->setDocumentMargin(10);
  connect(this, &QTextBrowser::anchorClicked, this, &Inspector::follow);
  connect(&document, &GraphDocument::selectionChanged, this, &Inspector::showSelection);
  // One edit brings all of these, and a page takes long to lay out.
  auto* soon = new QTimer(this);
  soon->setSingleShot(true);
  connect(soon, &QTimer::timeout, this, &Inspector::refresh);
  connect(&document, &GraphDocument::reductionChanged, soon, qOverload<>(&QTimer::start));
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, soon, qOverload<>(&QTimer::start));
  connect(&document.analysis(), &ModelAnalysis::shapesChanged, soon, qOverload<>(&QTimer::start));
  connect(&document.analysis(), &ModelAnalysis::costsChanged, soon, qOverload<>(&QTimer::start));
  connect(&document, &GraphDocument::reductionChanged, this, [this] { isStale_ = true; });
}

void Inspector::showSelection() {
  if (!document_.opened()) return clear();
  InspectorPage page(document_, actions_);
  const Selection& selection = document_.selection();
  if (selection.rewrite) {
    writeRewritePage(page, *selection.rewrite);
  } else if (!selection.others.empty()) {
    writeNodesPage(page, selection);
  } else if (selection.node) {
    writeNodePage(page, selection.node);
  } else if (selection.edge) {
    writeEdgePage(page, *selection.edge);
  } else if (selection.port) {
    writePortPage(page, *selection.port);
  } else {
    writeModelPage(page);
  }
  linked_ = page.linked;
  isStale_ = false;
  setHtml(page.finish());
}

void Inspector::refresh() {
  const int scrolled = verticalScrollBar()->value();
  showSelection();
  verticalScrollBar()->setValue(scrolled);
}

void Inspector::follow(const QUrl& link) {
  if (isStale_) return;
  const std::size_t index = link.path().toULongLong();
  if (link.scheme() == "action") return linked_.at(static_cast<qsizetype>(index))->trigger();
  if (link.scheme() == "graph") return stepInto(document_, GraphId::at(index));
  if (link.scheme() == "port")
    return document_.select({.port = QByteArray::fromHex(link.path().toLatin1()).toStdString()});
  if (link.scheme() == "before" || link.scheme() == "after")
    return emit weightRequested(link.scheme() == "before" ? Side::Before : Side::After, ValueId::at(index));
  if (link.scheme() == "veto")
    return liftVeto(document_, Veto(*std::next(document_.recipe().reduce.vetoes.begin(),
                                               static_cast<std::ptrdiff_t>(index))));
  document_.select(link.scheme() == "node" ? Selection{.node = NodeId::at(index)}
                                           : Selection{.rewrite = index});
}

}  // namespace gw
