#pragma once

#include <QPixmap>
#include <QStringList>

#include "core/data/dataset.h"

namespace gw {

/// For data that holds images, with the sample's own range stretched from black to white. Null if it cannot
/// be read.
QPixmap thumbnailOf(const Dataset& data, std::int64_t sample);

/// The first features of a sample, with a table's categories as words.
QStringList cellsOf(const Dataset& data, std::int64_t sample, std::int64_t most);

/// Its name, and a table's first cells with their titles.
QString describeSample(const Dataset& data, std::int64_t sample);

}  // namespace gw
