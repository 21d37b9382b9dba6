// `suites PATH [QtTest's arguments]` runs one suite. Without a path it lists them.

#include <iostream>

#include <QApplication>
#include <QTest>

#include "tests/support/suite.h"

int main(int argc, char** argv) {
  const gw::testing::Suites& suites = gw::testing::suites();
  const auto suite = suites.find(argc > 1 ? argv[1] : "");
  if (suite == suites.end()) {
    std::cerr << "Name one of these suites:\n";
    for (const auto& [path, make] : suites) std::cerr << "  " << path << '\n';
    return 2;
  }
  std::unique_ptr<QCoreApplication> application;
  if (suite->first.starts_with("ui/")) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_QPA_PLATFORMTHEME", "");
    QCoreApplication::setAttribute(Qt::AA_Use96Dpi);
    application = std::make_unique<QApplication>(argc, argv);
  } else {
    application = std::make_unique<QCoreApplication>(argc, argv);
  }
  return QTest::qExec(suite->second().get(), QCoreApplication::arguments().mid(1));
}
