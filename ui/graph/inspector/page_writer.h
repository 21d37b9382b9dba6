#pragma once

#include <vector>

#include <QImage>
#include <QString>

namespace gw {

/// Builds the inspector's rich text. Every string handed to it is escaped, so names from a file stay text.
class PageWriter {
 public:
  /// Text with an optional link, and a muted second line.
  struct Cell {
    QString text;
    QString link;
    QString detail;
  };

  void title(const QString& text, const QString& subtitle = {});
  void section(const QString& text);
  void paragraph(const Cell& cell);
  void hint(const QString& text);
  void row(const QString& label, const Cell& cell);

  /// A label with two numbers aligned to the right.
  void comparison(const QString& label, const QString& before, const QString& after, bool isHeading = false);

  /// A row of a histogram: two bars, each with its number and its share of the full length.
  struct Bar {
    QString text;
    double share;
  };
  void bars(const QString& label, const Bar& before, const Bar& after);

  /// At the size that its pixel ratio gives it.
  void picture(const QImage& image);
  /// Side by side on one line.
  void links(const std::vector<Cell>& cells);

  QString finish();

 private:
  void setInTable(bool inTable);

  QString html_;
  bool inTable_ = false;
};

}  // namespace gw
