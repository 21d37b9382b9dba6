#include "ui/common/banner.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

Banner::Banner() : label_(plainLabel()), buttons_(new QHBoxLayout) {
  label_->setWordWrap(true);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label_->setMinimumWidth(1);
  auto* dismiss = new QToolButton;
  dismiss->setIcon(icon("close"));
  dismiss->setToolTip(tr("Dismiss"));
  dismiss->setAutoRaise(true);
  connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);

  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(12, 6, 6, 6);
  layout->addWidget(label_, 1);
  layout->addLayout(buttons_);
  layout->addWidget(dismiss, 0, Qt::AlignTop);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
  hide();
}

QString Banner::message() const {
  return isHidden() ? QString() : label_->text();
}

void Banner::present(const QString& message, const char* role, const std::vector<Choice>& choices) {
  constexpr int kLongest = 1000;
  label_->setText(message.size() > kLongest ? message.left(kLongest) + "…" : message);
  while (const QLayoutItem* item = buttons_->takeAt(0)) {
    item->widget()->setParent(nullptr);
    item->widget()->deleteLater();
    delete item;
  }
  for (const Choice& choice : choices) {
    auto* button = new QPushButton(choice.text);
    button->setObjectName(choice.name);
    connect(button, &QPushButton::clicked, this, choice.take);
    buttons_->addWidget(button);
  }
  setRole(*this, role);
  show();
}

}  // namespace gw
