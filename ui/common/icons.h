#pragma once

#include <QIcon>

namespace gw {

/// One of resources/icons, drawn at any scale in the current theme's text colour.
QIcon icon(const QString& name);

}  // namespace gw
