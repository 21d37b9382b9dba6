#include "ui/common/short_names.h"

#include <QRegularExpression>
#include <QWidget>

namespace gw {
namespace {

/// Each with the mark before it. A layer keeps its number.
QStringList partsOfName(const QString& name) {
  static const QRegularExpression kStarts("(?=/|[._][^0-9])");
  return name.split(kStarts, Qt::SkipEmptyParts);
}

/// Whether a reader could take what was shortened for that name.
bool couldStandFor(const QString& shortened, const QString& name) {
  const QStringList pieces = shortened.split("…");
  qsizetype at = 0;
  for (const QString& piece : pieces) {
    at = name.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.size();
  }
  return name.startsWith(pieces.front()) && name.endsWith(pieces.back());
}

/// Where the part begins in which they first differ.
qsizetype partingOf(const QString& name, const QString& other) {
  const qsizetype same = std::ranges::mismatch(name, other).in1 - name.begin();
  static const QRegularExpression kMarks("[/;.]");
  return std::max<qsizetype>(name.left(same).lastIndexOf(kMarks), 0);
}

}  // namespace

QString shortenedAmong(const QString& name, const QStringList& neighbours, const QFontMetrics& metrics,
                       int width) {
  if (metrics.horizontalAdvance(name) <= width) return name;
  QList<QStringList> others;
  for (const QString& neighbour : neighbours) {
    if (neighbour != name && !neighbour.isEmpty()) others << partsOfName(neighbour);
  }
  QStringList parts = partsOfName(name);
  QList<qsizetype> shared;
  for (qsizetype index = 0; index < parts.size(); ++index) {
    // One stranger in the list must not keep the others long.
    const auto sharers =
        std::ranges::count_if(others, [&](const QStringList& other) { return other.contains(parts[index]); });
    if (4 * sharers > 3 * others.size()) shared << index;
  }
  if (shared.size() == parts.size() && !shared.isEmpty()) shared.removeLast();
  // What follows the node's own name, such as "_output_0", says least of all.
  if (!shared.isEmpty() && shared.back() == parts.size() - 1 && parts.back().startsWith('_'))
    shared.move(shared.size() - 1, 0);
  static const QRegularExpression kGaps("…+");
  QString shortened = name;
  for (qsizetype next = 0; next < shared.size() && metrics.horizontalAdvance(shortened) > width; ++next) {
    parts[shared[next]] = "…";
    shortened = parts.join("").replace(kGaps, "…");
  }
  QString elided = metrics.elidedText(shortened, Qt::ElideMiddle, width);
  qsizetype parting = 0;
  for (const QString& neighbour : neighbours) {
    if (elided != shortened && neighbour != name && couldStandFor(elided, neighbour))
      parting = std::max(parting, partingOf(name, neighbour));
  }
  if (parting > 0) elided = metrics.elidedText("…" + name.mid(parting), Qt::ElideRight, width);
  return elided;
}

QString shortenedInList(const QModelIndex& index, int role, const QFontMetrics& metrics, int width) {
  constexpr int kRowsAround = 5;
  const QString name = index.data(role).toString();
  QStringList neighbours;
  for (int row = index.row() - kRowsAround;
       row <= index.row() + kRowsAround && metrics.horizontalAdvance(name) > width; ++row)
    neighbours << index.siblingAtRow(row).data(role).toString();
  return shortenedAmong(name, neighbours, metrics, width);
}

void NameDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
  QStyleOptionViewItem item = option;
  initStyleOption(&item, index);
  const QStyle& style = *item.widget->style();
  const int margins = 2 * (style.pixelMetric(QStyle::PM_FocusFrameHMargin, nullptr, item.widget) + 1);
  item.text = shortenedInList(
      index, Qt::DisplayRole, item.fontMetrics,
      style.subElementRect(QStyle::SE_ItemViewItemText, &item, item.widget).width() - margins - 1);
  style.drawControl(QStyle::CE_ItemViewItem, &item, painter, item.widget);
}

}  // namespace gw
