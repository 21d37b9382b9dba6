#pragma once

#include <QFrame>

class QLabel;

namespace gw {

/// A message in place, above the work, that stays until it is dismissed or outdated.
class Banner : public QFrame {
  Q_OBJECT

 public:
  Banner();

  void showError(const QString& message) { present(message, "error"); }
  void showWarning(const QString& message) { present(message, "warning"); }

  /// Empty while it is hidden.
  QString message() const;

 private:
  void present(const QString& message, const char* role);

  QLabel* label_;
};

}  // namespace gw
