#include "ui/common/desktop_color_scheme.h"

#include <QDBusConnection>
#include <QDBusMessage>

#include "ui/common/theme.h"

namespace gw {
namespace {

constexpr const char* kService = "org.freedesktop.portal.Desktop";
constexpr const char* kPath = "/org/freedesktop/portal/desktop";
constexpr const char* kInterface = "org.freedesktop.portal.Settings";
constexpr const char* kGroup = "org.freedesktop.appearance";
constexpr const char* kKey = "color-scheme";
constexpr unsigned kPrefersDark = 1;

}  // namespace

DesktopColorScheme::DesktopColorScheme() {
  QDBusConnection bus = QDBusConnection::sessionBus();
  QDBusMessage read = QDBusMessage::createMethodCall(kService, kPath, kInterface, "Read");
  read << QString(kGroup) << QString(kKey);
  bus.callWithCallback(read, this, SLOT(noteScheme(QDBusVariant)), nullptr);
  bus.connect(kService, kPath, kInterface, "SettingChanged", this,
              SLOT(noteSetting(QString, QString, QDBusVariant)));
}

void DesktopColorScheme::noteSetting(const QString& group, const QString& key, const QDBusVariant& value) {
  if (group == kGroup && key == kKey) noteScheme(value);
}

void DesktopColorScheme::noteScheme(const QDBusVariant& value) {
  // The portal's Read wraps its answer twice.
  if (value.variant().canConvert<QDBusVariant>()) return noteScheme(value.variant().value<QDBusVariant>());
  ThemeSwitch::instance().setSystemIsDark(value.variant().toUInt() == kPrefersDark);
}

}  // namespace gw
