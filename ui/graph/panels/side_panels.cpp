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

ChangesTabs::ChangesTabs(GraphDocument& document, QWidget* rewrites, QWidget* quantizing) {
  auto* settings = new QStackedWidget;
  settings->addWidget(new RulesPanel(document));
  settings->addWidget(quantizing);
  QTabBar* tabs = fillWithTabs(*this, "changesTabs", {tr("Rewrites"), tr("Rules")}, {rewrites, settings});
  connect(&document, &GraphDocument::recipeChanged, this, [&document, tabs, settings] {
    const StageId stage = document.shownStage();
    const int page = stage == StageId::Quantized ? 1 : 0;
    const bool hasSettings = !document.isComparing() && stage != StageId::Fitted;
    if (!hasSettings || settings->currentIndex() != page) tabs->setCurrentIndex(page);
    settings->setCurrentIndex(page);
    tabs->setTabText(0, document.isComparing() ? tr("Differences") : tr("Rewrites"));
    tabs->setTabText(1, page == 1 ? tr("Settings") : tr("Rules"));
    tabs->setTabEnabled(1, hasSettings);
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
