#include "ui/memory/map_export.h"

#include <QPainter>

#include "ui/common/picture_file.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/memory/map_painter.h"
#include "ui/memory/memory_text.h"

namespace gw {

void exportMaps(const std::vector<MapScene>& scenes, const std::filesystem::path& path,
                const QStringList& captions) {
  const QSizeF pane(scenes.size() > 1 ? 800 : 1200, 640);
  double top = 0;
  for (const MapScene& scene : scenes) top = std::max(top, scene.wholeArea().top);
  const QRectF whole(0, 0, pane.width() * static_cast<double>(scenes.size()), pane.height() + 80);
  savePicture(path, "Memory map", whole, [&](QPainter& painter, const QRectF&, double) {
    QFont titleFont = smallFont();
    titleFont.setPixelSize(14);
    for (int index = 0; index < std::ssize(scenes); ++index) {
      const MapScene& scene = scenes[index];
      const Plan& plan = scene.planned->plan();
      const QRectF bounds({pane.width() * index, 48}, pane);
      MapArea area = scene.wholeArea();
      area.top = top;
      painter.setFont(titleFont);
      const QString caption = index < captions.size() ? captions[index] + ": " : QString();
      writeLine(painter, qt(scene.planned->subject.title()), {bounds.left() + 66, 8, pane.width() - 82, 20},
                Qt::AlignLeft, theme().text);
      painter.setFont(smallFont());
      writeLine(painter, caption + summaryOf(plan) + ", " + qt(describeGap(plan)),
                {bounds.left() + 66, 28, pane.width() - 82, 16}, Qt::AlignLeft, theme().mutedText);
      paintMap(painter, scene, MapFrame(bounds, area));
    }
    paintLegend(painter, legendOf(scenes), {66, whole.bottom() - 30, whole.width() - 66, 22});
  });
}

}  // namespace gw
