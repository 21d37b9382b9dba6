#include "ui/common/typed_numbers.h"

#include <cmath>

#include <QRegularExpression>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {
namespace {

std::optional<double> parseTyped(QString text) {
  static const QRegularExpression kGrouped(R"(^\s*[+-]?[1-9]\d{0,2},\d{3}\s*$)");
  if (kGrouped.match(text).hasMatch()) return std::nullopt;
  const std::optional<double> number = parseNumber(text.replace(',', '.').toStdString());
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace

double typedNumber(const QString& text) {
  const std::optional<double> number = parseTyped(text);
  if (!number)
    fail("“{}” is not a clear number; type it as 0.05 or 3e-4, without grouping digits", text.toStdString());
  return *number;
}

std::vector<double> typedNumbers(const QString& text) {
  // A comma parts numbers only beside points or before a space, since it may be a decimal mark.
  const QRegularExpression gaps(text.contains('.') ? R"([\s,;\[\]()]+)" : R"(,?[\s;\[\]()]+)");
  std::vector<double> numbers;
  for (const QString& part : text.split(gaps, Qt::SkipEmptyParts)) numbers.push_back(typedNumber(part));
  return numbers;
}

std::int32_t typedCount(const QString& text) {
  static const QRegularExpression kGrouped(R"(^\s*[1-9]\d{0,2}([,. '_]\d{3})+\s*$)");
  static const QRegularExpression kSeparator(R"(\D)");
  const std::optional<double> number =
      parseTyped(kGrouped.match(text).hasMatch() ? QString(text).remove(kSeparator) : text);
  if (!number || *number < 0 || *number > INT32_MAX || *number != std::floor(*number))
    fail("“{}” is not a whole number from 0 to {}", text.toStdString(), formatCount(INT32_MAX));
  return static_cast<std::int32_t>(*number);
}

}  // namespace gw
