#pragma once

#include <memory>

#include <QGuiApplication>
#include <QLoggingCategory>

namespace gw {

/// Fonts need an application, but no display and no desktop, whose absence Qt would warn of.
inline std::unique_ptr<QGuiApplication> headlessApplication() {
  QLoggingCategory::setFilterRules("default.warning=false");
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qunsetenv("QT_QPA_PLATFORMTHEME");
  static int count = 0;
  static char* noArguments = nullptr;
  return std::make_unique<QGuiApplication>(count, &noArguments);
}

}  // namespace gw
