#pragma once

#include <QStringList>

#include "ui/memory/map_scene.h"

namespace gw {

/// Side by side, at one scale of bytes.
void exportMaps(const std::vector<MapScene>& scenes, const std::filesystem::path& path,
                const QStringList& captions = {});

}  // namespace gw
