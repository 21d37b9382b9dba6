#pragma once

#include <filesystem>

#include <QImage>

#include "core/base/progress.h"
#include "ui/graph/canvas/scene.h"

namespace gw {

/// Whether the name ends in .svg, .png or .pdf.
bool isPictureFile(const std::filesystem::path& path);

/// Writes the whole scene, in the format that the name's ending says. A PDF runs over as many pages as it
/// needs. A PNG is scaled down to fit the format, and the result says by how much.
double exportScene(const Scene& scene, const std::filesystem::path& path, const Progress& progress = {});

QImage imageOf(const Scene& scene, const QRectF& area, double scale);

}  // namespace gw
