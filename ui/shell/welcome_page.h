#pragma once

#include <QFrame>

class QVBoxLayout;

namespace gw {

/// What shows before a model is open: Open, the samples and the recent files.
class WelcomePage : public QFrame {
  Q_OBJECT

 public:
  WelcomePage();

  void setRecentFiles(const QStringList& paths);

 signals:
  void openRequested();
  void fileChosen(const QString& path);
  void sampleChosen(const QString& name);

 private:
  QLayout* createSampleCards();

  QVBoxLayout* recent_;
};

}  // namespace gw
