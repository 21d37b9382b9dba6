#pragma once

#include <optional>
#include <vector>

#include <QString>

/// Numbers as people type them, whatever the locale.
namespace gw {

/// Throws unless it is finite. A decimal comma is read as a point, unless it could also be grouping
/// thousands.
double typedNumber(const QString& text);

/// With spaces, semicolons or commas between them.
std::vector<double> typedNumbers(const QString& text);

/// Throws unless it is whole and from 0 to 2^31 - 1. Digits may be grouped in any usual way.
std::int32_t typedCount(const QString& text);

}  // namespace gw
