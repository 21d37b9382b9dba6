#pragma once

#include <QWidget>

namespace gw {

class Banner;

/// Floats banners over the lower middle of a page, so that nothing moves when one comes or goes.
class BannerLayer : public QWidget {
 public:
  /// It becomes a child of the page.
  BannerLayer(QWidget& page, std::initializer_list<Banner*> banners);

 protected:
  bool event(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void place();
};

}  // namespace gw
