#pragma once

#include <QDBusVariant>
#include <QObject>

namespace gw {

/// Tells the ThemeSwitch whether the desktop is dark, now and when that changes. Qt 6.4 does not ask the
/// desktop's settings portal itself.
class DesktopColorScheme : public QObject {
  Q_OBJECT

 public:
  DesktopColorScheme();

 public slots:
  void noteSetting(const QString& group, const QString& key, const QDBusVariant& value);

 private slots:
  void noteScheme(const QDBusVariant& value);
};

}  // namespace gw
