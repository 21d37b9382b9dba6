#include "ui/graph/panes/view_bar.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/panes/view_moves.h"

namespace gw {

ViewBar::ViewBar(GraphDocument& document, const QList<QAction*>& actions) : document_(document) {
  setProperty("role", "header");
  setFixedHeight(fontMetrics().height() + 20);
  auto* trail = new QWidget;
  trail->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  crumbs_ = new QHBoxLayout(trail);
  crumbs_->setContentsMargins(0, 0, 0, 0);
  crumbs_->setSpacing(0);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(4, 0, 6, 0);
  layout->setSpacing(2);
  layout->addWidget(trail, 1);
  for (QAction* action : actions) layout->addWidget(toolButton(action));
  connect(&document, &GraphDocument::picturesChanged, this, &ViewBar::showPath);
}

void ViewBar::showPath() {
  const View& view = document_.pictures().view;
  QStringList titles{tr("Main graph")};
  for (const Place& place : view.path)
    titles << fontMetrics().elidedText(qt(place.title), Qt::ElideMiddle, 160);
  if (!view.focus.empty()) titles << tr("Neighbours");
  if (std::exchange(shownTitles_, titles) == titles) return;
  while (const std::unique_ptr<QLayoutItem> item{crumbs_->takeAt(0)}) delete item->widget();
  for (qsizetype depth = 0; depth + 1 < titles.size(); ++depth) {
    auto* crumb = new QPushButton(titles[depth].replace('&', "&&"));
    crumb->setObjectName(QString("crumb%1").arg(depth));
    crumb->setProperty("role", "link");
    connect(crumb, &QPushButton::clicked, this, [this, depth] { stepOutTo(document_, depth); });
    crumbs_->addWidget(crumb);
    crumbs_->addWidget(plainLabel("›", "muted"));
  }
  QLabel* here = plainLabel(titles.last(), "heading");
  here->setObjectName("place");
  here->setContentsMargins(6, 0, 0, 0);
  crumbs_->addWidget(here, 1);
}

}  // namespace gw
