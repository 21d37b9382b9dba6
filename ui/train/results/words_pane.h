#pragma once

#include <QWidget>

#include "ui/train/run_control.h"

namespace gw {

/// Words where their vectors lie, in two dimensions. Of labels that would overlap, the earlier is written.
class WordMap : public QWidget {
  Q_OBJECT

 public:
  struct Mark {
    QString word;
    QPointF place;
    bool isAsked = false;
  };

  WordMap();
  void setMarks(QList<Mark> marks);
  const QList<Mark>& marks() const { return marks_; }
  QPointF pixelOf(const Mark& mark) const;

 signals:
  void wordClicked(const QString& word);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  QList<Mark> marks_;
  QRectF bounds_;
};

/// The words nearest to a word or an analogy, and a map of them among the commonest.
QWidget* wordsPane(const RunControl& runs);

}  // namespace gw
