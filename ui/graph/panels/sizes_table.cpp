#include "ui/graph/panels/sizes_table.h"

#include <QHeaderView>
#include <QStyledItemDelegate>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/common/short_names.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

constexpr int kIsDimRole = Qt::UserRole;
constexpr int kNameRole = Qt::UserRole + 2;
/// What shows while nothing is bound.
constexpr int kUnboundRole = Qt::UserRole + 1;

class SizeDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    if (!option->text.isEmpty()) return;
    option->text = index.data(kUnboundRole).toString();
    option->palette.setColor(QPalette::Text, theme().mutedText);
  }
};

}  // namespace

SizesTable::SizesTable(GraphDocument& document) : document_(document) {
  setFrameShape(QFrame::NoFrame);
  setRootIsDecorated(false);
  setHeaderLabels({tr("Name"), tr("Bound to")});
  setToolTip(
      tr("Click a size to bind it, for the shapes, the verification, the costs and the memory plan.\nThe "
         "saved model keeps its dynamic dimensions, unless you fix them under Edits."));
  header()->setSectionResizeMode(QHeaderView::Stretch);
  setItemDelegateForColumn(0, new NameDelegate(this));
  setItemDelegateForColumn(1, new SizeDelegate(this));
  setEditTriggers(NoEditTriggers);
  setMinimumHeight(3 * fontMetrics().height() + 20);
  connect(&document, &GraphDocument::editedChanged, this, [this] {
    listSizes();
    showRecipe();
  });
  connect(&document, &GraphDocument::recipeChanged, this, &SizesTable::showRecipe);
  connect(this, &QTreeWidget::itemChanged, this, &SizesTable::bind);
  for (const auto signal : {&QTreeWidget::itemClicked, &QTreeWidget::itemActivated}) {
    connect(this, signal, this, [this](QTreeWidgetItem* item) { editItem(item, 1); });
  }
}

void SizesTable::editFirst() {
  if (topLevelItemCount() == 0) return;
  setFocus();
  setCurrentItem(topLevelItem(0), 1);
  editItem(topLevelItem(0), 1);
}

void SizesTable::listSizes() {
  const QSignalBlocker quiet(this);
  clear();
  if (!document_.opened()) return;
  const Model& model = document_.before()->model;
  const SizeAliases aliases(model);
  const auto add = [&](const std::string& name, bool isDim, const QString& unbound) {
    const std::string alias = isDim ? aliases.aliasOf(name) : "";
    auto* item = new QTreeWidgetItem(this, {qt(alias.empty() ? name : alias + " = " + name), QString()});
    item->setData(0, kNameRole, qt(name));
    item->setToolTip(0, plainToolTip(qt(name)));
    item->setFlags(item->flags() | Qt::ItemIsEditable);
    item->setData(0, kIsDimRole, isDim);
    item->setData(1, kUnboundRole, unbound);
  };
  for (const std::string& name : namedDims(inputTypes(model))) add(name, true, tr("any"));
  for (const Port& input : model.graph().inputs) {
    const std::optional<Dims>& shape = input.declared.shape;
    if (!model.value(input.value).weight)
      add(model.value(input.value).name, false, shape ? qt(aliases.format(*shape)) : tr("any"));
  }
}

void SizesTable::showRecipe() {
  const QSignalBlocker quiet(this);
  const Bindings bindings = document_.bindings();
  for (int row = 0; row < topLevelItemCount(); ++row) {
    QTreeWidgetItem* item = topLevelItem(row);
    const std::string name = item->data(0, kNameRole).toString().toStdString();
    const auto& [inputs, dims] = bindings;
    if (item->data(0, kIsDimRole).toBool()) {
      item->setText(1, dims.contains(name) ? QString::number(dims.at(name)) : QString());
    } else {
      item->setText(1, inputs.contains(name) ? qt(formatShape(inputs.at(name))) : QString());
    }
  }
}

void SizesTable::bind(const QTreeWidgetItem* item) {
  const std::string name = item->data(0, kNameRole).toString().toStdString();
  const std::string text = item->text(1).trimmed().toStdString();
  Recipe recipe = document_.recipe();
  recipe.bindings = document_.bindings();
  try {
    if (item->data(0, kIsDimRole).toBool()) {
      recipe.bindings.dims.erase(name);
      if (!text.empty() && !parseInteger(text))
        fail("the size of {} must be a whole number, not '{}'", name, text);
      if (!text.empty()) recipe.bindings.dims[name] = *parseInteger(text);
    } else {
      recipe.bindings.inputs.erase(name);
      if (!text.empty()) recipe.bindings.inputs[name] = parseShape(text);
    }
    inputTypes(document_.before()->model, recipe.bindings);
    document_.setRecipe(std::move(recipe), tr("Bind Size"));
  } catch (const Error& error) {
    emit refused(tr("Nothing was bound: %1.").arg(qt(error.what())));
  }
  showRecipe();
}

}  // namespace gw
