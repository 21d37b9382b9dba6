#pragma once

#include <QStringList>

#include "ui/common/theme.h"

class QMainWindow;

/// What the application remembers between runs.
namespace gw::preferences {

/// The latest first.
QStringList recentFiles();
void noteRecentFile(const QString& path);

ThemeMode themeMode();
void setThemeMode(ThemeMode mode);

/// The window's place and size, and the sizes of its named splitters.
void saveWindow(const QMainWindow& window);
void restoreWindow(QMainWindow& window);

}  // namespace gw::preferences
