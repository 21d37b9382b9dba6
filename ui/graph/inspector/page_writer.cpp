#include "ui/graph/inspector/page_writer.h"

#include <QBuffer>

#include "ui/common/theme.h"

namespace gw {
namespace {

QString escaped(const QString& text) {
  constexpr int kLongest = 600;
  return (text.size() > kLongest ? text.left(kLongest) + "…" : text).toHtmlEscaped().replace('\n', "<br>");
}

QString muted(const QString& text) {
  return QString("<span style='color:%1'>%2</span>").arg(theme().mutedText.name(), escaped(text));
}

QString markupOf(const PageWriter::Cell& cell) {
  QString html = escaped(cell.text);
  if (!cell.link.isEmpty()) {
    html = QString("<a href=\"%1\" style='color:%2; text-decoration:none'>%3</a>")
               .arg(escaped(cell.link), theme().accent.name(), html);
  }
  return cell.detail.isEmpty() ? html : html + "<br>" + muted(cell.detail);
}

}  // namespace

void PageWriter::title(const QString& text, const QString& subtitle) {
  html_ +=
      QString("<p style='margin:0 0 2px 0; font-size:large; font-weight:bold'>%1</p>").arg(escaped(text));
  if (!subtitle.isEmpty()) html_ += QString("<p style='margin:0'>%1</p>").arg(muted(subtitle));
}

void PageWriter::section(const QString& text) {
  setInTable(false);
  html_ += QString("<p style='margin:14px 0 3px 0; font-weight:bold'>%1</p>").arg(escaped(text));
}

void PageWriter::paragraph(const Cell& cell) {
  setInTable(false);
  html_ += QString("<p style='margin:4px 0 0 0'>%1</p>").arg(markupOf(cell));
}

void PageWriter::hint(const QString& text) {
  setInTable(false);
  html_ += QString("<p style='margin:10px 0 0 0'>%1</p>").arg(muted(text));
}

void PageWriter::row(const QString& label, const Cell& cell) {
  setInTable(true);
  // A label may break only if it is long enough to crowd out the value.
  html_ +=
      QString(
          "<tr><td style='padding:2px 10px 2px 0%1'>%2</td><td width='100%' style='padding:2px "
          "0'>%3</td></tr>")
          .arg(label.size() <= 16 ? "; white-space:nowrap" : "' width='45%", muted(label), markupOf(cell));
}

void PageWriter::comparison(const QString& label, const QString& before, const QString& after,
                            bool isHeading) {
  setInTable(true);
  const auto number = [&](const QString& text) {
    return QString("<td align='right' style='padding:1px 0 1px 8px; white-space:nowrap'>%1</td>")
        .arg(isHeading ? muted(text) : escaped(text));
  };
  html_ += QString("<tr><td style='padding:1px 0'>%1</td>%2%3</tr>")
               .arg(muted(label), number(before), number(after));
}

void PageWriter::bars(const QString& label, const Bar& before, const Bar& after) {
  constexpr int kFullLength = 64;
  const auto bar = [](double share, const QColor& color) {
    return QString(
               "<table cellspacing='0' cellpadding='0' style='margin-top:1px'><tr><td width='%1' %2 "
               "style='font-size:4px'>&nbsp;</td></tr></table>")
        .arg(std::max(qRound(share * kFullLength), 1))
        .arg(share > 0 ? QString("bgcolor='%1'").arg(color.name()) : QString());
  };
  setInTable(true);
  html_ +=
      QString("<tr><td style='padding:1px 6px 1px 0'>%1</td><td width='%2' style='padding-top:2px'>%3%4</td>")
          .arg(escaped(label), QString::number(kFullLength), bar(before.share, theme().edge),
               bar(after.share, theme().accent));
  html_ += QString(
               "<td align='right' style='padding:1px 0 1px 6px; white-space:nowrap'>%1</td>"
               "<td align='right' style='padding:1px 0 1px 8px; white-space:nowrap; color:%2'>%3</td></tr>")
               .arg(muted(before.text), theme().accent.name(), escaped(after.text));
}

void PageWriter::picture(const QImage& image) {
  QBuffer png;
  image.save(&png, "PNG");
  setInTable(false);
  html_ += QString("<p style='margin:4px 0 0 0'><img width='%1' src='data:image/png;base64,%2'></p>")
               .arg(image.deviceIndependentSize().width())
               .arg(QString(png.data().toBase64()));
}

void PageWriter::links(const std::vector<Cell>& cells) {
  setInTable(false);
  QStringList parts;
  for (const Cell& cell : cells) parts << markupOf(cell);
  html_ += QString("<p style='margin:6px 0 0 0'>%1</p>").arg(parts.join(muted(" \u00A0·\u00A0 ")));
}

QString PageWriter::finish() {
  setInTable(false);
  return html_;
}

void PageWriter::setInTable(bool inTable) {
  if (inTable != inTable_) html_ += inTable ? "<table width='100%' cellspacing='0'>" : "</table>";
  inTable_ = inTable;
}

}  // namespace gw
