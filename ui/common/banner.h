#pragma once

#include <functional>

#include <QFrame>

class QHBoxLayout;
class QLabel;

namespace gw {

/// A message that stays until it is dismissed or outdated.
class Banner : public QFrame {
  Q_OBJECT

 public:
  struct Choice {
    /// Of its button, so that tests can find it.
    const char* name;
    QString text;
    std::function<void()> take;
  };

  Banner();

  void showError(const QString& message) { present(message, "error", {}); }
  void showWarning(const QString& message) { present(message, "warning", {}); }
  /// It stays when a choice is taken, since that may yet be cancelled.
  void offer(const QString& message, const std::vector<Choice>& choices) {
    present(message, "warning", choices);
  }

  /// Empty while it is hidden.
  QString message() const;

 private:
  void present(const QString& message, const char* role, const std::vector<Choice>& choices);

  QLabel* label_;
  QHBoxLayout* buttons_;
};

}  // namespace gw
