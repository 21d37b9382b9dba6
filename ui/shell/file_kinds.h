#pragma once

#include <QString>

namespace gw {

class MainWindow;

/// Hands the file to the first kind that claims it. What none claims is tried as a model.
void openByKind(MainWindow& window, const QString& path);
/// "*.gwproject *.onnx …", for a dialog.
QString patternsOfKnownFiles();

}  // namespace gw
