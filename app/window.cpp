#include <QApplication>

#include "app/command.h"
#include "core/base/error.h"
#include "ui/common/desktop_color_scheme.h"
#include "ui/common/text.h"
#include "ui/shell/main_window.h"

namespace gw {

int runWindow(int argc, char** argv, const std::vector<std::string>& files) {
  // Qt would abort with a core dump.
  if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
      qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
    failUsage(
        "there is no display for the window; 'graphwright --help' lists the subcommands, which need none");
  }
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("Graphwright");
  QApplication::setApplicationName("Graphwright");
  QApplication::setApplicationVersion(GRAPHWRIGHT_VERSION);
  QApplication::setDesktopFileName("graphwright");

  MainWindow window;
  DesktopColorScheme followsDesktop;
  window.show();
  for (const std::string& file : files) window.openFile(qt(file));
  return QApplication::exec();
}

}  // namespace gw
