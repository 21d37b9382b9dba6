#include "ui/common/banner.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

Banner::Banner() : label_(plainLabel()) {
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
  layout->addWidget(dismiss, 0, Qt::AlignTop);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
  hide();
}

QString Banner::message() const {
  return isHidden() ? QString() : label_->text();
}

void Banner::present(const QString& message, const char* role) {
  constexpr int kLongest = 1000;
  label_->setText(message.size() > kLongest ? message.left(kLongest) + "…" : message);
  setRole(*this, role);
  show();
}

}  // namespace gw
