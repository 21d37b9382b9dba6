#include "ui/schedule/schedule_document.h"

#include <limits>

#include "core/base/error.h"
#include "core/schedule/nd4j_json.h"
#include "ui/common/text.h"

namespace gw {

ScheduleDocument::ScheduleDocument()
    : schedule_(starterSchedule(), [this] {
        if (selected_ && *selected_ >= schedule().points().size()) selected_.reset();
        emit changed();
      }) {}

void ScheduleDocument::replace(MapSchedule schedule, const QString& path) {
  path_ = path;
  selected_.reset();
  schedule_.reset(std::move(schedule));
  emit changed();
  emit replaced();
}

void ScheduleDocument::saveAs(const QString& path) {
  saveSchedule(schedule(), toPath(path));
  path_ = path;
  history().setClean();
}

void ScheduleDocument::select(std::optional<std::size_t> index) {
  if (std::exchange(selected_, index) != index) emit selectionChanged();
}

void ScheduleDocument::setUnit(ScheduleUnit unit) {
  schedule_.set(schedule().withUnit(unit),
                unit == ScheduleUnit::Epoch ? tr("Count by Epoch") : tr("Count by Iteration"));
}

void ScheduleDocument::addPoint(SchedulePoint point) {
  edit([&] { return schedule().withPoint(point); }, tr("Add Point"), point.position);
}

void ScheduleDocument::addPointAfterSelection() {
  const std::vector<SchedulePoint>& points = schedule().points();
  const std::size_t index = selected_.value_or(points.size() - 1);
  const std::int64_t here = points[index].position;
  const std::int64_t stride =
      index > 0 ? here - points[index - 1].position : (schedule().unit() == ScheduleUnit::Epoch ? 10 : 100);
  const std::int64_t next =
      index + 1 < points.size()
          ? here + (points[index + 1].position - here) / 2
          : std::min<std::int64_t>(here + stride, std::numeric_limits<std::int32_t>::max());
  if (next == here) return emit refused(tr("There is no free position between this point and the next."));
  addPoint({static_cast<std::int32_t>(next), points[index].value});
}

bool ScheduleDocument::canRemoveSelectedPoint() const {
  return selected_ && schedule().points()[*selected_].position != 0;
}

void ScheduleDocument::removeSelectedPoint() {
  if (!selected_) return;
  const std::size_t index = *selected_;
  const std::int32_t neighbour = index > 0 ? schedule().points()[index - 1].position : 0;
  edit([&] { return schedule().withoutPoint(index); }, tr("Delete Point"), neighbour);
}

void ScheduleDocument::changePoint(std::size_t index, SchedulePoint point, int gesture) {
  edit([&] { return schedule().withPointChanged(index, point); }, tr("Move Point"), point.position, gesture);
}

void ScheduleDocument::edit(const std::function<MapSchedule()>& makeEdited, const QString& description,
                            std::int32_t selectAt, int gesture) {
  try {
    schedule_.set(makeEdited(), description, gesture);
    select(schedule().indexAt(selectAt));
  } catch (const Error& error) {
    emit refused(tr("The schedule was not changed: %1.").arg(qt(error.what())));
  }
}

}  // namespace gw
