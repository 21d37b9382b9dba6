#pragma once

#include <QImage>
#include <QWidget>

#include "core/tensor/tensor.h"

namespace gw {

/// A tensor's first planes as small pictures, each on a scale of its own. Empty if it has none.
struct FeatureMaps {
  static FeatureMaps of(const Tensor& tensor);

  std::vector<QImage> images;
  /// "The first 64 of 128 maps of 30×40"
  QString caption;
};

class FeatureMapsView : public QWidget {
 public:
  void setMaps(FeatureMaps maps);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  FeatureMaps maps_;
};

}  // namespace gw
