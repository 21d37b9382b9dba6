#include "ui/graph/panels/rules_panel.h"

#include <QCheckBox>
#include <QComboBox>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QTreeWidget>

#include "core/base/text.h"
#include "core/reduce/rules/standard_sets.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

RulesPanel::RulesPanel(GraphDocument& document)
    : document_(document),
      level_(new QComboBox),
      rounding_(new QCheckBox(tr("Allow rounding changes (≈)"))),
      tree_(new QTreeWidget) {
  level_->setObjectName("level");
  level_->addItems({tr("Essential"), tr("Normal"), tr("Expensive")});
  level_->setToolTip(tr("Each level also runs the rules of the levels before it"));

  rounding_->setObjectName("allowRounding");
  rounding_->setToolTip(tr("Without the rules marked ≈, no float operation is replaced or reordered"));
  auto* footer = new QFrame;
  footer->setProperty("role", "footer");
  (new QHBoxLayout(footer))->addWidget(rounding_);
  footer->layout()->setContentsMargins(8, 4, 8, 4);

  tree_->setObjectName("rules");
  tree_->setFrameShape(QFrame::NoFrame);
  tree_->setColumnCount(3);
  tree_->setHeaderHidden(true);
  tree_->setRootIsDecorated(false);
  tree_->setItemsExpandable(false);
  tree_->setIndentation(12);
  tree_->header()->setStretchLastSection(false);
  tree_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  tree_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
  tree_->header()->setSectionResizeMode(2, QHeaderView::ResizeToContents);
  tree_->header()->setMinimumSectionSize(16);
  QFont bold = font();
  bold.setBold(true);
  for (const OptimizerSet& set : standardSets()) {
    auto* group = new QTreeWidgetItem(tree_, {qt(set.name())});
    group->setFont(0, bold);
    for (const auto& [rule, create] : set.rules()) {
      auto* item = new QTreeWidgetItem(group, {qt(rule.title)});
      item->setText(2, rule.altersRounding ? "≈" : "");
      item->setToolTip(2, rule.altersRounding ? tr("May alter rounding") : QString());
      item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
      item->setToolTip(0, plainToolTip(tr("%1%2 Level: %3. Name: %4.")
                                           .arg(qt(rule.description),
                                                rule.altersRounding ? tr(" May alter rounding.") : QString(),
                                                qt(nameOf(rule.level)), qt(rule.name))));
      item->setToolTip(1, tr("How often it applied"));
      rules_.emplace_back(&rule, item);
    }
  }
  tree_->expandAll();

  QHBoxLayout* header = nullptr;
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Level"), &header), tree_, footer}));
  header->addStretch();
  header->addWidget(level_);

  showRecipe();
  connect(&document, &GraphDocument::recipeChanged, this, &RulesPanel::showRecipe);
  connect(&document, &GraphDocument::reductionChanged, this, &RulesPanel::showCounts);
  connect(tree_, &QTreeWidget::itemChanged, this, &RulesPanel::toggle);
  connect(rounding_, &QCheckBox::clicked, this, [this](bool allowed) {
    Recipe recipe = document_.recipe();
    recipe.reduce.keepsRounding = !allowed;
    document_.setRecipe(std::move(recipe), allowed ? tr("Allow Rounding Changes") : tr("Keep Rounding"));
  });
  connect(level_, &QComboBox::activated, this, [this](int index) {
    Recipe recipe = document_.recipe();
    recipe.reduce.level = static_cast<Level>(index);
    document_.setRecipe(std::move(recipe), tr("Change Level"));
  });
}

void RulesPanel::showRecipe() {
  const QSignalBlocker quiet(tree_);
  const ReduceOptions& options = document_.recipe().reduce;

  level_->setCurrentIndex(static_cast<int>(options.level));
  rounding_->setChecked(!options.keepsRounding);
  for (const auto& [rule, item] : rules_) {
    item->setCheckState(0, options.skippedRules.contains(rule->name) ? Qt::Unchecked : Qt::Checked);
    item->setDisabled(rule->level > options.level || (rule->altersRounding && options.keepsRounding));
  }
  for (int index = 0; index < tree_->topLevelItemCount(); ++index) {
    QTreeWidgetItem* group = tree_->topLevelItem(index);
    Qt::CheckState state = group->child(0)->checkState(0);
    for (int child = 1; child < group->childCount(); ++child) {
      if (group->child(child)->checkState(0) != state) state = Qt::PartiallyChecked;
    }
    group->setCheckState(0, state);
  }
}

void RulesPanel::showCounts() {
  const QSignalBlocker quiet(tree_);
  const auto counts =
      document_.reduced() ? document_.reduced()->rewritesByRule() : std::map<std::string, std::int64_t>();
  for (const auto& [rule, item] : rules_) {
    const auto count = counts.find(rule->name);
    item->setText(1, count == counts.end() ? QString() : qt(formatCount(count->second)));
  }
}

void RulesPanel::toggle(const QTreeWidgetItem* item) {
  const bool on = item->checkState(0) == Qt::Checked;
  Recipe recipe = document_.recipe();
  for (const auto& [rule, ruleItem] : rules_) {
    if (ruleItem != item && ruleItem->parent() != item) continue;
    if (on) {
      recipe.reduce.skippedRules.erase(rule->name);
    } else {
      recipe.reduce.skippedRules.insert(rule->name);
    }
  }
  document_.setRecipe(std::move(recipe),
                      (on ? tr("Switch On “%1”") : tr("Switch Off “%1”")).arg(item->text(0)));
}

}  // namespace gw
