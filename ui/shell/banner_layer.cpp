#include "ui/shell/banner_layer.h"

#include <QEvent>
#include <QVBoxLayout>

#include "ui/common/banner.h"

namespace gw {

BannerLayer::BannerLayer(QWidget& page, std::initializer_list<Banner*> banners) : QWidget(&page) {
  auto* stack = new QVBoxLayout(this);
  stack->setContentsMargins(0, 0, 0, 0);
  stack->setSizeConstraint(QLayout::SetNoConstraint);
  for (Banner* banner : banners) stack->addWidget(banner);
  page.installEventFilter(this);
}

bool BannerLayer::event(QEvent* event) {
  if (event->type() == QEvent::LayoutRequest) place();
  return QWidget::event(event);
}

bool BannerLayer::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) place();
  return false;
}

void BannerLayer::place() {
  // These keep it clear of the side panels, the timeline and the legend.
  constexpr int kNarrowest = 460;
  constexpr int kWidest = 760;
  constexpr int kPanels = 680;
  constexpr int kFooters = 84;
  const QSize page = parentWidget()->size();
  const int width = std::min(std::clamp(page.width() - kPanels, kNarrowest, kWidest), page.width());
  const int height = std::max(layout()->heightForWidth(width), 0);
  setGeometry((page.width() - width) / 2, std::max(page.height() - kFooters - height, 0), width, height);
}

}  // namespace gw
