#pragma once

#include <QString>
#include <QUrl>

#include "ui/graph/graph_document.h"

namespace gw {

/// Rich text on the selection, or on the whole model if nothing is selected.
QString inspectorPage(const GraphDocument& document);

/// What one of that page's links stands for.
Selection selectionAt(const QUrl& link);

}  // namespace gw
