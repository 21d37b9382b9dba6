#include "ui/graph/panels/side_panels.h"

#include <QBoxLayout>
#include <QStackedWidget>
#include <QTabBar>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/panels/rules_panel.h"
#include "ui/graph/panels/sizes_table.h"

namespace gw {
namespace {

QTabBar* fillWithTabs(QWidget& whole, const char* name, const QStringList& titles,
                      const QList<QWidget*>& pages) {
  QTabBar* tabs = tabBar(name, titles);
  tabs->setFixedHeight(tabs->fontMetrics().height() + 20);
  auto* stack = new QStackedWidget;
  for (QWidget* page : pages) stack->addWidget(page);
  QObject::connect(tabs, &QTabBar::currentChanged, stack, &QStackedWidget::setCurrentIndex);
  auto* layout = new QVBoxLayout(&whole);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({tabs, stack}));
  whole.setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Expanding);
  return tabs;
}

}  // namespace

ChangesTabs::ChangesTabs(GraphDocument& document, QWidget* rewrites) {
  QTabBar* tabs =
      fillWithTabs(*this, "changesTabs", {tr("Rewrites"), tr("Rules")}, {rewrites, new RulesPanel(document)});
  connect(&document, &GraphDocument::recipeChanged, this, [&document, tabs] {
    tabs->setTabText(0, document.isComparing() ? tr("Differences") : tr("Rewrites"));
    if (document.isComparing()) tabs->setCurrentIndex(0);
    tabs->setTabEnabled(1, !document.isComparing());
  });
}

DetailsTabs::DetailsTabs(GraphDocument& document, QWidget* inspector) : sizes_(new SizesTable(document)) {
  sizes_->setObjectName("sizes");
  QLabel* hint = plainLabel(tr("Click a size to bind it, for the shapes that are shown, the verification, "
                               "the costs and the memory plan."),
                            "muted");
  hint->setWordWrap(true);
  hint->setContentsMargins(10, 8, 10, 8);
  tabs_ =
      fillWithTabs(*this, "detailsTabs", {tr("Inspector"), tr("Sizes")}, {inspector, column({hint, sizes_})});
  connect(sizes_, &SizesTable::refused, this, &DetailsTabs::refused);
  connect(&document, &GraphDocument::selectionChanged, this, [this] { tabs_->setCurrentIndex(0); });
}

void DetailsTabs::editSizes() {
  tabs_->setCurrentIndex(1);
  sizes_->editFirst();
}

}  // namespace gw
