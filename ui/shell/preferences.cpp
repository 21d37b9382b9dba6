#include "ui/shell/preferences.h"

#include <array>

#include <QFileInfo>
#include <QMainWindow>
#include <QSettings>
#include <QSplitter>

namespace gw::preferences {
namespace {

constexpr int kVersion = 1;
constexpr int kMostRecentFiles = 8;
// Indexed by ThemeMode.
constexpr std::array<const char*, 3> kThemeNames = {"system", "light", "dark"};

void store(const QString& key, const QVariant& value) {
  QSettings settings;
  if (!settings.contains("version")) settings.setValue("version", kVersion);
  settings.setValue(key, value);
}

QString keyOf(const QSplitter& splitter) {
  return "splitters/" + splitter.objectName();
}

}  // namespace

QStringList recentFiles() {
  return QSettings().value("recentFiles").toStringList();
}

void noteRecentFile(const QString& path) {
  const QString absolute = QFileInfo(path).absoluteFilePath();
  QStringList files = recentFiles();
  files.removeAll(absolute);
  files.prepend(absolute);
  store("recentFiles", files.mid(0, kMostRecentFiles));
}

ThemeMode themeMode() {
  const QString name = QSettings().value("theme").toString();
  for (std::size_t index = 0; index < kThemeNames.size(); ++index) {
    if (name == kThemeNames.at(index)) return static_cast<ThemeMode>(index);
  }
  return ThemeMode::System;
}

void setThemeMode(ThemeMode mode) {
  store("theme", kThemeNames.at(static_cast<std::size_t>(mode)));
}

void saveWindow(const QMainWindow& window) {
  store("geometry", window.saveGeometry());
  for (const QSplitter* splitter : window.centralWidget()->findChildren<QSplitter*>())
    store(keyOf(*splitter), splitter->saveState());
}

void restoreWindow(QMainWindow& window) {
  const QSettings settings;
  window.restoreGeometry(settings.value("geometry").toByteArray());
  for (QSplitter* splitter : window.centralWidget()->findChildren<QSplitter*>()) {
    splitter->restoreState(settings.value(keyOf(*splitter)).toByteArray());
  }
}

}  // namespace gw::preferences
