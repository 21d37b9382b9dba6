#include "ui/graph/canvas/scene_view.h"

#include <algorithm>
#include <cmath>

#include <QPainter>
#include <QResizeEvent>
#include <QVariantAnimation>

#include "core/layout/navigation.h"
#include "ui/common/theme.h"
#include "ui/graph/canvas/minimap.h"

namespace gw {
namespace {

// Wide enough for the minimap.
constexpr double kMargin = Minimap::kWidth + 6;
constexpr double kLargestScale = 4;
constexpr double kLeastScale = 1e-5;

Rect toRect(const QRectF& rect) {
  return {rect.x(), rect.y(), rect.width(), rect.height()};
}

/// On its top edge: in the middle, or in a wide frame above the middle of its first boxes.
QPointF topOfFrame(const Drawing& drawing, int index) {
  constexpr double kUsualView = 360;
  const Rect& frame = drawing.layout.frames[index];
  const double middle = middleOfRows(drawing.layout, frame.y + Cluster::kHeaderHeight,
                                     std::min(frame.bottom(), frame.y + kUsualView), kUsualView);
  return {frame.width > kUsualView && middle > frame.x && middle < frame.right() ? middle : frame.center().x,
          frame.y};
}

}  // namespace

SceneView::SceneView() : minimap_(new Minimap(scene_, this)), gliding_(new QVariantAnimation(this)) {
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(180, 160);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setAttribute(Qt::WA_OpaquePaintEvent);
  connect(minimap_, &Minimap::pointedAt, this,
          [this](QPointF point) { moveCamera(withBoxesInView(withoutBlankEnds({point, camera_.scale}))); });
  gliding_->setStartValue(0.0);
  gliding_->setEndValue(1.0);
  gliding_->setDuration(240);
  gliding_->setEasingCurve(QEasingCurve::OutCubic);
  connect(gliding_, &QVariantAnimation::valueChanged, this, qOverload<>(&QWidget::update));
  connect(gliding_, &QVariantAnimation::finished, this, [this] { former_.reset(); });
}

void SceneView::setScene(Scene scene, Transition transition) {
  const std::shared_ptr<const Drawing> old = std::exchange(scene_, std::move(scene)).drawing;
  if (old != scene_.drawing) {
    gliding_->stop();
    former_ = transition == Transition::Glide && scene_.drawing ? old : nullptr;
    formerCamera_ = camera_;
    if (former_) keepPlace(*former_);
    if (former_) gliding_->start();
    pivot_.reset();
    closingFrame_ = -1;
  }
  minimap_->redraw();
  updateMinimap();
  update();
}

void SceneView::closeOnto(int frame, QPointF point) {
  closingFrame_ = frame;
  pivot_ = point;
}

void SceneView::keepPlace(const Drawing& old) {
  const Drawing& now = *scene_.drawing;
  const int closed =
      pivot_ && closingFrame_ >= 0 ? now.counterpartOf(old.boxes[old.open[closingFrame_].first]) : -1;
  if (closed >= 0) return setCamera({camera_.center + boxRect(closed).center() - *pivot_, camera_.scale});
  const QPointF wanted = pivot_.value_or(camera_.center);
  const auto distanceTo = [&](int box) {
    return QLineF(toQRect(old.layout.boxes[box]).center(), wanted).length();
  };
  std::vector<int> inView = boxesWithin(old.layout, toRect(visibleRect()));
  std::ranges::sort(inView, {}, distanceTo);
  const auto isSelected = [&](int box) {
    return std::ranges::count(scene_.selected, scene_.drawing->counterpartOf(old.boxes[box])) > 0;
  };
  if (!pivot_ && scene_.selected.size() == 1) std::ranges::stable_partition(inView, isSelected);
  for (const int box : inView) {
    const int same = scene_.drawing->counterpartOf(old.boxes[box]);
    if (same < 0) continue;
    const auto topOf = [](const Rect& rect) { return QPointF(rect.center().x, rect.y); };
    QPointF top = topOf(now.layout.boxes[same]);
    const int opened = old.boxes[box].group.empty() ? -1 : now.frameOf(old.boxes[box]);
    if (opened >= 0) top = topOfFrame(now, opened);
    const Camera kept{camera_.center + top - topOf(old.layout.boxes[box]), camera_.scale};
    return setCamera(opened >= 0 ? kept : withBoxesInView(kept));
  }
  setCamera(withBoxesInView(withoutBlankEnds(camera_)));
}

Glide SceneView::glide() const {
  if (!former_) return {};
  const auto startOf = [this](int box) -> std::optional<QPointF> {
    const int same = former_->counterpartOf(scene_.drawing->boxes[box]);
    if (same < 0) return std::nullopt;
    const QPointF pixels =
        (toQRect(former_->layout.boxes[same]).center() - formerCamera_.center) * formerCamera_.scale;
    if (std::abs(pixels.y()) > height() || std::abs(pixels.x()) > width()) return std::nullopt;
    return camera_.center + pixels / camera_.scale;
  };
  return {startOf, gliding_->currentValue().toDouble()};
}

void SceneView::setSelected(std::vector<int> boxes) {
  // Opening a group ends its selection before the new drawing arrives.
  if (!boxes.empty()) pivot_.reset();
  if (boxes.empty() && scene_.selected.size() == 1) pivot_ = boxRect(scene_.selected.front()).center();
  scene_.selected = std::move(boxes);
  minimap_->update();
  update();
}

void SceneView::setFacts(std::shared_ptr<const FactTable> facts,
                         std::shared_ptr<const FactTable> laterFacts) {
  scene_.facts = std::move(facts);
  scene_.laterFacts = std::move(laterFacts);
  update();
}

void SceneView::setHeat(std::vector<std::optional<double>> heat) {
  scene_.heat = std::move(heat);
  minimap_->redraw();
  update();
}

void SceneView::setPlaceholder(const QString& text) {
  placeholder_ = text;
  update();
}

void SceneView::setCamera(Camera camera) {
  // Some of the drawing always stays in view.
  const QSizeF slack = QSizeF(size()) * (0.35 / camera.scale);
  camera.center = {std::clamp(camera.center.x(), -slack.width(), drawingSize().width() + slack.width()),
                   std::clamp(camera.center.y(), -slack.height(), drawingSize().height() + slack.height())};
  camera_ = camera;
  updateMinimap();
  update();
}

void SceneView::moveCamera(Camera camera) {
  if (!scene_.drawing) return;
  pivot_.reset();
  const Camera from = camera_;
  setCamera(camera);
  emit movedByUser(from);
}

void SceneView::scrollTo(double y) {
  moveCamera(withBoxesInView(withoutBlankEnds({{camera_.center.x(), y}, camera_.scale})));
}

void SceneView::goToInput() {
  moveCamera(cameraOnInput(camera_.scale));
}

void SceneView::panBy(QPointF pixels) {
  moveCamera({camera_.center - pixels / camera_.scale, camera_.scale});
}

void SceneView::zoomBy(double factor, QPointF fixedPixel) {
  const double least = std::min({fittingCamera().scale / 2, 0.25, camera_.scale});
  const double scale = std::clamp(camera_.scale * factor, least, kLargestScale);
  moveCamera({toDrawing(fixedPixel) - (fixedPixel - QRectF(rect()).center()) / scale, scale});
}

Camera SceneView::withoutBlankEnds(Camera camera) const {
  const auto within = [&](double center, int pixels, double extent) {
    const double half = (pixels / 2.0 - kMargin) / camera.scale;
    const auto [low, high] = std::minmax({half, extent - half});
    return std::clamp(center, low, high);
  };
  camera.center = {within(camera.center.x(), width(), drawingSize().width()),
                   within(camera.center.y(), height(), drawingSize().height())};
  return camera;
}

Camera SceneView::withBoxesInView(Camera camera) const {
  if (!scene_.drawing) return camera;
  const QSizeF view = QSizeF(size()) / camera.scale;
  const Rect visible = toRect({camera.center - QPointF(view.width(), view.height()) / 2, view});
  const Layout& layout = scene_.drawing->layout;
  if (isMostlyBlank(layout, visible))
    camera.center.setX(middleOfRows(layout, visible.y, visible.bottom(), visible.width));
  return camera;
}

Camera SceneView::fittingCamera() const {
  const QSizeF drawing = drawingSize();
  const double scale =
      std::min((width() - 2 * kMargin) / drawing.width(), (height() - 2 * kMargin) / drawing.height());
  return {{drawing.width() / 2, drawing.height() / 2}, std::clamp(scale, kLeastScale, 1.0)};
}

Camera SceneView::startingCamera() const {
  if (const Camera whole = fittingCamera(); whole.scale >= kReadableScale || !scene_.drawing) return whole;
  const double scale = std::clamp((width() - 2 * kMargin) / drawingSize().width(), 0.8, kReadableScale);
  return cameraOnInput(scale);
}

Camera SceneView::cameraOnInput(double scale) const {
  const double y = (height() / 2.0 - kMargin) / scale;

  // The first box is the model's input, if it has any.
  const QRectF input = boxRect(0);
  const double top = std::max(y, input.top() + (input.bottom() > 2 * y - 2 * kMargin ? y : -y));
  const double reach = std::max((width() / 2.0 - kMargin) / scale - input.width() / 2, 0.0);
  const double middle =
      middleOfRows(scene_.drawing->layout, top - y, top + y, (width() - 2 * kMargin) / scale);
  return {{std::clamp(middle, input.center().x() - reach, input.center().x() + reach), top}, scale};
}

QPointF SceneView::toPixel(QPointF point) const {
  return (point - camera_.center) * camera_.scale + QRectF(rect()).center();
}

QPointF SceneView::toDrawing(QPointF pixel) const {
  return (pixel - QRectF(rect()).center()) / camera_.scale + camera_.center;
}

QRectF SceneView::boxRect(int box) const {
  return toQRect(scene_.drawing->layout.boxes.at(box));
}

bool SceneView::isInView(const QRectF& rect) const {
  return visibleRect().contains(rect);
}

QSizeF SceneView::drawingSize() const {
  const Size size = scene_.drawing ? scene_.drawing->layout.size : Size();
  return {std::max(size.width, 1.0), std::max(size.height, 1.0)};
}

QRectF SceneView::visibleRect() const {
  return {toDrawing({0, 0}), QSizeF(size()) / camera_.scale};
}

int SceneView::boxAt(QPointF pixel) const {
  const QPointF point = toDrawing(pixel);
  return scene_.drawing ? scene_.drawing->layout.boxAt({point.x(), point.y()}) : -1;
}

void SceneView::updateMinimap() {
  minimap_->setVisible(scene_.drawing && !visibleRect().contains(QRectF({}, drawingSize())));
  minimap_->setVisibleArea(visibleRect());
}

void SceneView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().canvas);
  if (!scene_.drawing) {
    painter.setPen(theme().mutedText);
    painter.drawText(rect().adjusted(24, 24, -24, -24), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    return;
  }
  painter.translate(toPixel({0, 0}));
  painter.scale(camera_.scale, camera_.scale);
  paintScene(painter, scene_, visibleRect(), camera_.scale, glide());
  painter.resetTransform();
  trail().paint(painter);
}

void SceneView::resizeEvent(QResizeEvent* event) {
  minimap_->setGeometry(width() - Minimap::kWidth, 0, Minimap::kWidth, height());
  // The top edge stays put, as in a document.
  if (event->oldSize().isValid())
    camera_.center.ry() += (height() - event->oldSize().height()) / 2.0 / camera_.scale;
  updateMinimap();
}

}  // namespace gw
