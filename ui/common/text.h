#pragma once

#include <filesystem>
#include <string_view>

#include <QLabel>
#include <QString>

namespace gw {

inline QString qt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline std::filesystem::path toPath(const QString& path) {
  return path.toStdString();
}

/// Qt reads a tooltip as markup if it looks like some; this one is shown as it is.
QString plainToolTip(const QString& text);

/// A label that never reads its text as markup. The role picks its look in the theme's style sheet.
QLabel* plainLabel(const QString& text = {}, const char* role = nullptr);

/// One line of plain text that is shortened to the room it gets, and never asks for more.
class ElidedLabel : public QLabel {
 public:
  explicit ElidedLabel(const char* role);

 protected:
  void paintEvent(QPaintEvent* event) override;
};

}  // namespace gw
