#pragma once

#include <QTimer>

namespace gw {

class Banner;
class GraphDocument;
struct StagedModel;

/// Offers to read the model again when its files change, and to look for it when they are gone.
class ModelWatch : public QObject {
  Q_OBJECT

 public:
  ModelWatch(GraphDocument& document, Banner& banner);

 private:
  void startOver();
  void look();
  void offerToLocate(const QString& message);
  void reopen(const QString& path);

  GraphDocument& document_;
  Banner& banner_;
  QTimer looking_;
  const StagedModel* watched_ = nullptr;
  bool isAside_ = false;
  /// Sizes and times of the model's files: as they were last announced, and a moment ago.
  QString announced_;
  QString previous_;
};

}  // namespace gw
