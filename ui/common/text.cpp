#include "ui/common/text.h"

#include <QPainter>

namespace gw {

QString plainToolTip(const QString& text) {
  constexpr int kWrapsFrom = 70;
  const bool wraps = text.size() > kWrapsFrom && !text.contains('\n');
  return QString("<p style='white-space:%1'>%2</p>").arg(wraps ? "pre-wrap" : "pre", text.toHtmlEscaped());
}

QLabel* plainLabel(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  if (role) label->setProperty("role", role);
  return label;
}

ElidedLabel::ElidedLabel(const char* role) {
  setTextFormat(Qt::PlainText);
  setProperty("role", role);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
  QPainter(this).drawText(contentsRect(), Qt::AlignVCenter,
                          fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()));
}

}  // namespace gw
