#include "ui/graph/editing/edits_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QListWidget>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <QStyledItemDelegate>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/graph/document/edit_choices.h"
#include "ui/graph/editing/edit_drafts.h"
#include "ui/graph/editing/edit_forms.h"

namespace gw {
namespace {

constexpr int kStatusRole = Qt::AccessibleDescriptionRole;
constexpr int kStateRole = Qt::UserRole;
constexpr int kMostRowsInView = 5;

/// The edit above its status, which takes up to three lines if something is wrong.
class EditDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return {1, (isWrong(index) ? 4 : 2) * option.fontMetrics.height() + 8};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyleOptionViewItem row = option;
    initStyleOption(&row, index);
    const QString title = std::exchange(row.text, {});
    QStyle& style = *row.widget->style();
    style.drawControl(QStyle::CE_ItemViewItem, &row, painter, row.widget);
    const QFontMetrics& metrics = option.fontMetrics;
    const QRect area =
        style.subElementRect(QStyle::SE_ItemViewItemText, &row, row.widget).adjusted(4, 4, -6, -4);
    painter->setPen(row.checkState == Qt::Checked ? theme().text : theme().mutedText);
    painter->drawText(area, Qt::TextSingleLine, metrics.elidedText(title, Qt::ElideMiddle, area.width()));
    const QVariant state = index.data(kStateRole);
    const bool isVerified = state.isValid() && state.toInt() == static_cast<int>(EditCheck::State::Verified);
    painter->setPen(!state.isValid() ? theme().mutedText
                                     : (isWrong(index) ? theme().removed
                                                       : (isVerified ? theme().added : theme().changed)));
    const int room = isWrong(index) ? area.width() * 5 / 2 : area.width();
    painter->drawText(area.adjusted(0, metrics.height(), 0, 0),
                      isWrong(index) ? Qt::TextWordWrap : Qt::TextSingleLine,
                      metrics.elidedText(index.data(kStatusRole).toString(), Qt::ElideRight, room));
  }

 private:
  static bool isWrong(const QModelIndex& index) {
    return index.data(kStateRole) == static_cast<int>(EditCheck::State::Fails);
  }
};

QString asSentence(const std::string& text) {
  const QString words = qt(text);
  return words.left(1).toUpper() + words.mid(1);
}

/// Nothing while it is not known.
std::optional<EditCheck> outcomeOf(const GraphDocument& document, std::size_t index) {
  if (!document.isEdited()) return std::nullopt;
  const std::map<std::size_t, Error>& skipped = document.edited()->skippedEdits;
  if (skipped.contains(index))
    return EditCheck{EditCheck::State::Fails, std::string("not applied: ") + skipped.at(index).what()};
  const EditReview* review = document.analysis().review();
  return review && review->checks.contains(index) ? std::optional(review->checks.at(index)) : std::nullopt;
}

}  // namespace

EditsPanel::EditsPanel(GraphDocument& document, QMenu* additions)
    : document_(document), list_(new QListWidget), note_(plainLabel()), offers_(column({})) {
  list_->setObjectName("edits");
  list_->setFrameShape(QFrame::NoFrame);
  list_->setItemDelegate(new EditDelegate(this));
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  list_->setContextMenuPolicy(Qt::ActionsContextMenu);
  const auto removeCurrent = [this] {
    if (list_->currentRow() >= 0) removeEdit(document_, list_->currentRow());
  };
  for (QAction* action :
       {makeAction(this, "changeEdit", tr("&Change Edit…"), Qt::Key_F2, [this] { changeCurrent(); }),
        makeAction(this, "removeEdit", tr("&Remove Edit"), Qt::Key_Delete, removeCurrent)}) {
    action->setShortcutContext(Qt::WidgetShortcut);
    list_->addAction(action);
  }
  note_->setObjectName("editsNote");
  note_->setWordWrap(true);
  note_->setMinimumWidth(1);
  note_->setContentsMargins(10, 6, 10, 6);
  auto* add = new QPushButton(tr("+ Add"));
  add->setObjectName("addEdit");
  add->setProperty("role", "link");
  connect(add, &QPushButton::clicked, this,
          [add, additions] { additions->popup(add->mapToGlobal(add->rect().bottomLeft())); });
  connect(additions->menuAction(), &QAction::enabledChanged, add, &QWidget::setEnabled);
  add->setEnabled(additions->menuAction()->isEnabled());

  QHBoxLayout* header = nullptr;
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Edits"), &header), list_, note_, offers_}));
  header->addStretch();
  header->addWidget(add);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);

  for (const auto show : {&EditsPanel::showEdits, &EditsPanel::showOffers}) {
    connect(&document, &GraphDocument::recipeChanged, this, show);
    connect(&document, &GraphDocument::editedChanged, this, show);
  }
  connect(&document.analysis(), &ModelAnalysis::reviewChanged, this, &EditsPanel::showEdits);
  connect(&document.analysis(), &ModelAnalysis::gainsChanged, this, &EditsPanel::showOffers);
  connect(list_, &QListWidget::itemClicked, this, [this] { showEffectOf(list_->currentRow()); });
  connect(list_, &QListWidget::itemDoubleClicked, this, &EditsPanel::changeCurrent);
  connect(list_, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
    Edit edit = document_.recipe().edits.at(list_->row(item));
    edit.isOn = item->checkState() == Qt::Checked;
    replaceEdit(document_, list_->row(item), std::move(edit));
  });
}

void EditsPanel::showEdits() {
  const QSignalBlocker quiet(list_);
  const Edits& edits = document_.recipe().edits;
  const bool hasGrown = list_->count() < std::ssize(edits);
  while (list_->count() > std::ssize(edits)) delete list_->takeItem(list_->count() - 1);
  int height = 0;
  for (int row = 0; row < std::ssize(edits); ++row) {
    QListWidgetItem* item = row < list_->count() ? list_->item(row) : new QListWidgetItem(list_);
    const std::optional<EditCheck> outcome = outcomeOf(document_, row);
    QString status =
        document_.isReducing() || document_.analysis().isReviewing() ? tr("Checking…") : tr("Not checked");
    if (outcome)
      status = std::array{"✓ ", "≠ ", "? ", "✗ "}.at(static_cast<std::size_t>(outcome->state)) +
               asSentence(outcome->summary);
    if (!edits[row].isOn) status = tr("Switched off");
    item->setText(qt(edits[row].title()));
    item->setCheckState(edits[row].isOn ? Qt::Checked : Qt::Unchecked);
    item->setData(kStatusRole, status);
    item->setData(kStateRole, outcome ? static_cast<int>(outcome->state) : QVariant());
    item->setToolTip(plainToolTip(item->text() + '\n' + status));
    if (row < kMostRowsInView) height += list_->sizeHintForRow(row);
  }
  list_->setFixedHeight(height + (edits.size() > kMostRowsInView ? 12 : 0));
  list_->setVisible(!edits.empty());
  list_->doItemsLayout();
  if (hasGrown) list_->scrollToBottom();

  const EditReview* review = document_.analysis().review();
  const auto fails = [](const auto& entry) { return entry.second.state == EditCheck::State::Fails; };
  const bool isBlocked = review && review->obstacle;
  const bool isSaidAbove =
      isBlocked && (!document_.edited()->skippedEdits.empty() || std::ranges::any_of(review->checks, fails));
  setRole(*note_, isBlocked ? "removed" : "muted");
  note_->setText(!isBlocked ? tr("Right-click a node, an edge or a port to edit it.")
                            : (isSaidAbove ? tr("To save, change or switch off the edit marked ✗.")
                                           : asSentence(review->obstacle->error.what()).left(300) + '.'));
  note_->setVisible(edits.empty() || isBlocked);
}

void EditsPanel::showOffers() {
  while (const std::unique_ptr<QLayoutItem> item{offers_->layout()->takeAt(0)}) {
    item->widget()->setParent(nullptr);
    item->widget()->deleteLater();
  }
  const Model* model =
      document_.isEdited() && !document_.isComparing() ? EditSubject(document_).model : nullptr;
  if (!model) return;
  if (const std::int64_t count = weightsAmongInputs(*model); count > 0)
    offer("offerConstantWeights",
          tr("%1 cannot be folded while also listed as inputs.").arg(qt(formatCount(count, "weight"))),
          tr("Make weights constant"), {{"constant-weights"}});
  if (const Edits fixes = editsThatFix(*model, document_.bindings()); !fixes.empty())
    offer("offerFixedSizes", tr("The bound sizes are for viewing only."), tr("Fix them in the model"), fixes);
  const std::vector<OpsetGain>* gains = document_.analysis().opsetGains();
  for (const OpsetGain& gain : gains ? *gains : std::vector<OpsetGain>()) {
    const std::string version = std::to_string(gain.opset);
    offer(("offerOpset" + version).c_str(), {},
          tr("Convert to opset %1: %2 fewer").arg(qt(version), qt(formatCount(gain.savedNodes, "node"))),
          {{"opset", {{"version", version}}}});
  }
}

void EditsPanel::offer(const char* name, const QString& finding, const QString& remedy, const Edits& edits) {
  QLabel* label = plainLabel(finding, "changed");
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  label->setContentsMargins(6, 4, 6, 0);
  auto* button = new QPushButton(remedy);
  button->setObjectName(name);
  button->setProperty("role", "link");
  button->setCursor(Qt::PointingHandCursor);
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(button, &QPushButton::clicked, this, [this, edits] { addEdits(document_, edits); });
  QWidget* both = column({label, button});
  both->layout()->setContentsMargins(4, 0, 4, 2);
  label->setVisible(!finding.isEmpty());
  offers_->layout()->addWidget(both);
}

void EditsPanel::showEffectOf(int row) {
  if (!document_.isEdited() || document_.before() != document_.edited().get() || row < 0) return;
  const StagedModel& edited = *document_.edited();
  const std::optional<EditCheck> outcome = outcomeOf(document_, row);
  const auto entry = std::ranges::find(edited.journal, row + 1, &Rewrite::pass);
  std::vector<NodeId> nodes = entry == edited.journal.end() ? std::vector<NodeId>() : entry->heirs;
  if (outcome && outcome->node) nodes = {outcome->node};
  std::erase_if(nodes, [&](NodeId id) { return !edited.model.node(id).present; });
  if (!nodes.empty()) document_.select(Selection::of(nodes));
}

void EditsPanel::changeCurrent() {
  const int row = list_->currentRow();
  if (row >= 0)
    askForEdit(this, document_, document_.recipe().edits.at(row),
               [this, row](const Edit& edit) { replaceEdit(document_, row, edit); });
}

}  // namespace gw
