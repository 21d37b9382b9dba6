#pragma once

#include <filesystem>
#include <functional>

#include <QImage>
#include <QRectF>

#include "core/base/progress.h"

class QPainter;

namespace gw {

/// Whether the name ends in .svg, .png or .pdf.
bool isPictureFile(const std::filesystem::path& path);

/// Paints the part of a picture that lies in `area`, for a device with that many pixels to the unit.
using PicturePainter = std::function<void(QPainter& painter, const QRectF& area, double scale)>;

/// Writes in the format that the name's ending says. A PDF runs over as many pages as it needs. A PNG is
/// scaled to fit the format, and the result says by how much.
double savePicture(const std::filesystem::path& path, const QString& title, const QRectF& area,
                   const PicturePainter& paint, const Progress& progress = {});

QImage imageOf(const QRectF& area, double scale, const PicturePainter& paint);

}  // namespace gw
