#include <cmath>

#include <QGuiApplication>
#include <QPainter>

#include "core/quantize/quantizer.h"
#include "ui/common/painting.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/graph/document/quantize_choices.h"
#include "ui/graph/inspector/inspector_page.h"

namespace gw {
namespace {

QString shortNumber(double number) {
  return qt(formatNumber(roundToDigits(number, 3)));
}

/// The heights are logarithmic, since it is the rare values at the ends that a range cuts off.
QImage histogramOf(const TensorProfile& profile, bool showsRange) {
  constexpr QSize kSize(232, 78);
  constexpr double kDecades = 6;
  const double ratio = std::max(qGuiApp->devicePixelRatio(), 1.0);
  QImage image(kSize * ratio, QImage::Format_ARGB32_Premultiplied);
  image.setDevicePixelRatio(ratio);
  image.fill(Qt::transparent);
  QPainter painter(&image);
  const QRectF area(1, 0, kSize.width() - 2, kSize.height() - 16);
  const auto [low, high] = profile.seen;
  const auto xOf = [&, low = low, width = high - low](double value) {
    return area.left() + area.width() * (width > 0 ? std::clamp((value - low) / width, 0.0, 1.0) : 0);
  };
  const QRectF range(QPointF(xOf(profile.chosen.low), area.top()),
                     QPointF(xOf(profile.chosen.high), area.bottom()));
  if (showsRange) painter.fillRect(range, theme().tinted(theme().accent, 0.18));
  const double step = area.width() / static_cast<double>(profile.histogram.size());
  for (double left = area.left(); const double share : profile.histogram) {
    const double height = share > 0 ? std::max(area.height() * (1 + std::log10(share) / kDecades), 1.0) : 0;
    painter.fillRect(QRectF(left, area.bottom() - height, step - 1, height), theme().edge);
    left += step;
  }
  painter.setPen(QPen(theme().accent, 1.5));
  if (showsRange)
    painter.drawLines(
        {QLineF(range.topLeft(), range.bottomLeft()), QLineF(range.topRight(), range.bottomRight())});
  painter.setFont(smallFont());
  const QRectF labels(area.left(), area.bottom(), area.width(), 16);
  writeLine(painter, shortNumber(low), labels, Qt::AlignLeft | Qt::AlignVCenter, theme().mutedText);
  writeLine(painter, shortNumber(high), labels, Qt::AlignRight | Qt::AlignVCenter, theme().mutedText);
  return image;
}

void writeHistogram(InspectorPage& page, const QString& title, ValueId id) {
  const QuantizationStudy& study = *page.document.study();
  const std::string& name = (page.before.model.has(id) ? page.before : *page.reduced).model.value(id).name;
  const auto profile = study.tensors.find(name);
  if (profile == study.tensors.end()) return;
  const bool isEqualized = std::ranges::count(study.equalizations, name, &Equalization::tensor) > 0 &&
                           !page.document.recipe().quantize.unequalized.contains(name);
  const bool showsRange = study.settings.precision == Precision::Int8 && !isEqualized;
  const auto [low, high] = profile->second.chosen;
  page.hint(
      showsRange
          ? InspectorPage::tr("%1, held from %2 to %3").arg(title, shortNumber(low), shortNumber(high))
          : (isEqualized ? InspectorPage::tr("%1, before its channels were equalized").arg(title) : title));
  page.picture(histogramOf(profile->second, showsRange));
}

}  // namespace

void writeQuantization(InspectorPage& page) {
  const std::vector<NodeId> layers = selectedLayers(page.document);
  if (layers.size() != 1) return;
  const NodeId layer = layers.front();
  const Model& model = page.reduced->model;
  const bool staysInFloat = isInFloat(page.document, layer);
  page.section(staysInFloat ? InspectorPage::tr("Stays in float32") : InspectorPage::tr("Converted"));
  const std::vector<LayerNoise>& ranking = page.document.study()->ranking;
  if (const auto own = std::ranges::find(ranking, layerNameOf(model, layer), &LayerNoise::layer);
      own != ranking.end())
    page.paragraph({InspectorPage::tr("Converted alone: %1, rank %2 of %3")
                        .arg(qt(formatNoise(own->noise)))
                        .arg(own - ranking.begin() + 1)
                        .arg(ranking.size())});
  page.links({page.actionLink(
      staysInFloat ? InspectorPage::tr("Convert it (K)") : InspectorPage::tr("Keep in float (K)"),
      page.actions.keepInFloat)});

  const Node& node = (page.before.model.has(layer) ? page.before.model : model).node(layer);
  if (node.input(0)) writeHistogram(page, InspectorPage::tr("Input"), node.input(0));
  // Only what comes after an activation that it takes in was measured.
  ValueId result = node.firstOutput();
  if (page.before.model.has(result)) {
    const Value& value = page.before.model.value(result);
    if (!page.document.study()->tensors.contains(value.name) && value.uses.size() == 1)
      result = page.before.model.node(value.uses.front().node).firstOutput();
  }
  if (result) writeHistogram(page, InspectorPage::tr("Result"), result);
}

void writeMeasurement(InspectorPage& page) {
  const Verification* verification = page.document.analysis().verification();
  if (!verification || !verification->measured) return;
  page.list(
      InspectorPage::tr("Outputs, against float"), verification->measured->parts,
      [&](const PartFidelity& part) {
        QString figures =
            InspectorPage::tr("%1, off by %2").arg(qt(formatNoise(part.noise)), qt(formatShare(part.error)));
        if (part.agreement) figures += InspectorPage::tr(", %1 agree").arg(qt(formatShare(*part.agreement)));
        page.paragraph({qt(part.name), {}, figures});
      });
}

}  // namespace gw
