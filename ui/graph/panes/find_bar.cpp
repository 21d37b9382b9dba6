#include "ui/graph/panes/find_bar.h"

#include <algorithm>

#include <QAction>
#include <QHBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

#include "core/base/text.h"
#include "core/search/search.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

FindBar::FindBar(GraphDocument& document)
    : document_(document), query_(new QLineEdit), position_(plainLabel({}, "muted")) {
  setProperty("role", "header");
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  query_->setObjectName("findQuery");
  position_->setObjectName("findPosition");
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(8, 4, 6, 4);
  layout->addWidget(query_, 1);
  layout->addWidget(position_);
  const auto addButton = [&](const char* name, const QString& text, const std::function<void()>& onClick) {
    QAction* action = makeAction(this, name, text, {}, onClick);
    action->setIcon(icon(name));
    layout->addWidget(toolButton(action));
  };
  addButton("previous", tr("Previous match (Shift+Enter)"), [this] { step(-1); });
  addButton("next", tr("Next match (Enter)"), [this] { step(1); });
  addButton("close", tr("Close (Esc)"), [this] { emit closed(); });

  connect(this, &FindBar::closed, this, &QWidget::hide);
  connect(&document, &GraphDocument::modelChanged, this, &QWidget::hide);
  connect(&document, &GraphDocument::reductionChanged, this, &FindBar::search);
  connect(&document.analysis(), &ModelAnalysis::shapesChanged, this, &FindBar::search);
  connect(query_, &QLineEdit::textEdited, this, [this] {
    search();
    step(1);
  });
  hide();
}

void FindBar::begin(Side side) {
  side_ = side;
  query_->setPlaceholderText(
      tr("Find an operator, name or shape in %1").arg(side == Side::Before ? tr("Before") : tr("After")));
  show();
  search();
  query_->selectAll();
  query_->setFocus();
}

void FindBar::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) return emit closed();
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
    return step(event->modifiers() & Qt::ShiftModifier ? -1 : 1);
  QFrame::keyPressEvent(event);
}

void FindBar::search() {
  matches_.clear();
  current_ = -1;
  position_->clear();
  const std::string query = query_->text().trimmed().toStdString();
  const Model* model = document_.model(side_).get();
  if (isHidden() || query.empty() || !model) return;
  for (const auto* ports : {&model->graph().inputs, &model->graph().outputs}) {
    for (const Port& port : *ports) {
      const std::string& name = model->value(port.value).name;
      if (lowerCase(name).find(lowerCase(query)) != std::string::npos) matches_.push_back({.port = name});
    }
  }
  for (const NodeId id : findNodes(*model, document_.analysis().facts(side_).get(), query))
    matches_.push_back({.node = id, .side = side_});
  position_->setText(matches_.empty() ? tr("No match")
                                      : tr("%1 found").arg(qt(formatCount(std::ssize(matches_)))));
}

void FindBar::step(int direction) {
  const std::ptrdiff_t count = std::ssize(matches_);
  if (count == 0) return;
  current_ = (std::max<std::ptrdiff_t>(current_, direction > 0 ? -1 : 0) + direction + count) % count;
  position_->setText(tr("%1 of %2").arg(qt(formatCount(current_ + 1)), qt(formatCount(count))));
  document_.select(matches_[current_]);
}

}  // namespace gw
