#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include <QColor>
#include <QObject>

namespace gw {

struct OperatorClass;

/// Every colour in the window.
struct Theme {
  bool isDark;
  QColor window;
  QColor panel;
  QColor canvas;
  QColor border;
  QColor text;
  QColor mutedText;
  QColor accent;
  QColor onAccent;
  QColor edge;
  QColor removed;
  QColor added;
  QColor changed;

  /// A box's title band. Red and green are kept for removed and added.
  QColor fillOf(const OperatorClass& operatorClass) const;

  QColor groupFill() const;
  /// For a cost from 0 to 1. Text stays readable on all of it.
  QColor heat(double share) const;

  /// The names and fills that explain these classes.
  std::vector<std::pair<QString, QColor>> legendOf(const std::set<const OperatorClass*>& shown) const;

  /// The panel colour with a share of another mixed in.
  QColor tinted(const QColor& color, double share) const;
};

const Theme& theme();

enum class ThemeMode : std::uint8_t { System, Light, Dark };

/// Applies the theme to the application, and tells those who cache colours when it changes.
class ThemeSwitch : public QObject {
  Q_OBJECT

 public:
  static ThemeSwitch& instance();

  ThemeMode mode() const { return mode_; }
  void setMode(ThemeMode mode);
  void setSystemIsDark(bool isDark);

 signals:
  void changed();

 private:
  ThemeSwitch();

  ThemeMode mode_ = ThemeMode::System;
  bool systemIsDark_;
};

}  // namespace gw
