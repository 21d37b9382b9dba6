#pragma once

#include <QFrame>

#include "ui/shell/tours.h"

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
  void tourChosen(const gw::Tour& tour);

 private:
  QLayout* createSampleCards();
  QLayout* createTourCards();

  QVBoxLayout* recent_;
};

}  // namespace gw
