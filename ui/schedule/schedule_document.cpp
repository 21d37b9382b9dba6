#include "ui/schedule/schedule_document.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/schedule/constructor_call.h"
#include "core/schedule/dl4j_plan.h"
#include "core/schedule/editing.h"
#include "core/schedule/point_table.h"
#include "core/schedule/presets.h"
#include "core/schedule/recounting.h"
#include "ui/common/text.h"

namespace gw {

ScheduleDocument::ScheduleDocument() : set_(starterSet(), [this] { takeChange(); }), shown_(set_.get()) {}

bool ScheduleDocument::isStarter() const {
  return set_.get() == starterSet();
}

void ScheduleDocument::takeChange() {
  shown_ = set_.get();
  if (followsTraining())
    shown_ = isStarter() ? starterSet(*trainingRun_) : ScheduleSet{*trainingRun_, shown_.entries};
  dropStaleSelection();
  emit changed();
}

void ScheduleDocument::setTrainingRun(const TrainingRun& run) {
  if (std::exchange(trainingRun_, run) != run) takeChange();
}

void ScheduleDocument::setFollowsTraining(bool follows) {
  const ScheduleSet seen = shown_;
  followsTraining_ = follows;
  if (!follows) set_.set(seen, tr("Change Run"));
  takeChange();
}

void ScheduleDocument::setNetwork(std::optional<Dl4jNetwork> network) {
  network_ = std::move(network);
  emit changed();
}

void ScheduleDocument::remark(const Notes& notes) {
  if (!notes.empty()) emit remarked(qt(join(notes, " ")));
}

void ScheduleDocument::dropStaleSelection() {
  current_ = std::min(current_, set().entries.size() - 1);
  while (!schedule().partAt(part_)) part_.pop_back();
  std::erase_if(selection_, [this](const HandleId& id) {
    const Schedule* owner = schedule().partAt(id.part);
    return !owner || id.index >= (id.isPoint ? owner->points().size() : owner->kind().handles.size());
  });
}

void ScheduleDocument::replace(ScheduleSet set, bool followsTraining) {
  followsTraining_ = followsTraining;
  const auto shown = std::ranges::find_if(set.entries, &NamedSchedule::isShown);
  current_ = shown == set.entries.end() ? 0 : shown - set.entries.begin();
  part_.clear();
  selection_.clear();
  set_.reset(std::move(set));
  takeChange();
  emit replaced();
}

void ScheduleDocument::setCurrent(std::size_t index) {
  if (std::exchange(current_, index) != index) showPart({});
}

void ScheduleDocument::showPart(PartPath path) {
  part_ = std::move(path);
  selection_.clear();
  emit selectionChanged();
}

void ScheduleDocument::select(std::set<HandleId> handles) {
  if (handles == selection_) return;
  selection_ = std::move(handles);
  if (!selection_.empty() && std::ranges::count(selection_, part_, &HandleId::part) == 0)
    part_ = selection_.begin()->part;
  emit selectionChanged();
}

std::vector<std::size_t> ScheduleDocument::selectedPoints() const {
  std::vector<std::size_t> indices;
  for (const HandleId& id : selection_) {
    if (id.isPoint && id.part == part_) indices.push_back(id.index);
  }
  return indices;
}

void ScheduleDocument::selectPointAt(double position) {
  const std::size_t count = part().pointsUpTo(position);
  select(count > 0 ? std::set<HandleId>{{part_, true, count - 1}} : std::set<HandleId>());
}

bool ScheduleDocument::edit(const QString& description, const std::function<void(ScheduleSet&)>& change,
                            int gesture) {
  ScheduleSet edited = set();
  try {
    change(edited);
    edited.run.requireValid();
  } catch (const Error& error) {
    emit refused(tr("Nothing was changed: %1.").arg(qt(error.what())));
    return false;
  }
  if (edited == shown_) return true;
  if (edited.run != run()) followsTraining_ = false;
  const bool wasStored = edited == set_.get();
  set_.set(std::move(edited), description, gesture);
  if (wasStored) takeChange();
  return true;
}

bool ScheduleDocument::editEntry(const QString& description,
                                 const std::function<void(NamedSchedule&)>& change, int gesture) {
  return edit(description, [&](ScheduleSet& edited) { change(edited.entries[current_]); }, gesture);
}

bool ScheduleDocument::editPart(const QString& description,
                                const std::function<Schedule(const Schedule&)>& change) {
  return editEntry(description, [&](NamedSchedule& edited) {
    edited.schedule = schedule().withPart(part_, change(part()));
  });
}

void ScheduleDocument::addSchedule(NamedSchedule added) {
  const std::string stem = added.name;
  for (int copy = 2; std::ranges::count(set().entries, added.name, &NamedSchedule::name) > 0; ++copy)
    added.name = fmt::format("{} {}", stem, copy);
  added.pointers.clear();
  added.isShown = true;
  edit(tr("Add Schedule"), [&](ScheduleSet& edited) { edited.entries.push_back(added); });
  setCurrent(set().entries.size() - 1);
}

void ScheduleDocument::removeSchedule() {
  if (set().entries.size() < 2) return;
  showPart({});
  edit(tr("Remove Schedule"), [&](ScheduleSet& edited) {
    edited.entries.erase(edited.entries.begin() + static_cast<std::ptrdiff_t>(current_));
  });
}

void ScheduleDocument::copyToSameRole() {
  if (network_) return setGiven(pointersSuiting(entry(), *network_), true);
  // Among DL4J's schedules the property tells roles apart that share a name here, such as noise and dropout.
  const auto propertyOf = [](const NamedSchedule& one) {
    return one.pointers.empty() ? "" : one.pointers.front().substr(one.pointers.front().rfind('/') + 1);
  };
  edit(tr("Copy Schedule"), [&](ScheduleSet& edited) {
    for (NamedSchedule& other : edited.entries) {
      if (other.role == entry().role &&
          (entry().pointers.empty() || propertyOf(other) == propertyOf(entry())))
        other.schedule = schedule();
    }
  });
}

void ScheduleDocument::setGiven(const std::vector<std::string>& pointers, bool isGiven) {
  std::size_t moved = current_;
  edit(tr("Choose Layers"), [&](ScheduleSet& edited) {
    std::erase_if(edited.entries[current_].pointers,
                  [&](const std::string& pointer) { return std::ranges::count(pointers, pointer) > 0; });
    if (isGiven && !pointers.empty()) moved = givePlaces(edited, current_, pointers, *network_);
  });
  setCurrent(moved);
}

void ScheduleDocument::setStartsAtResume(bool startsThere) {
  edit(tr("Move the Start"), [&](ScheduleSet& edited) {
    if (startsThere) return startWhereItResumes(edited, current_, *network_);
    edited.entries[current_].schedule = withoutStartAt(resumePosition(), schedule()).value_or(schedule());
  });
  showPart(withoutStartAt(resumePosition(), schedule()) ? PartPath{1} : PartPath{});
}

void ScheduleDocument::countIn(ScheduleUnit unit) {
  Notes notes;
  editEntry(tr("Change Counter"),
            [&](NamedSchedule& edited) { edited.schedule = countedIn(unit, schedule(), run(), notes); });
  remark(notes);
}

void ScheduleDocument::addPoint(SchedulePoint point) {
  if (editPart(tr("Add Point"), [&](const Schedule& own) { return withPointAdded(own, point); }))
    selectPointAt(point.position);
}

void ScheduleDocument::addPointAfterSelection() {
  const std::vector<SchedulePoint>& points = part().points();
  const std::vector<std::size_t> selected = selectedPoints();
  const std::size_t next = selected.empty() ? points.size() : selected.back() + 1;
  const double here = next > 0 ? points[next - 1].position : 0;
  const double end =
      std::max(spanOf(schedule(), part_, length()).second, std::min(here * 1.2 + 2, kLastPosition));
  const double position = std::floor((here + (next < points.size() ? points[next].position : end)) / 2);
  if (position == here) return emit refused(tr("There is no free position between this point and the next."));
  addPoint({toPosition(position), part().valueAt(position)});
}

void ScheduleDocument::changePoint(std::size_t index, SchedulePoint point) {
  std::vector<SchedulePoint> points = part().points();
  points.at(index) = point;
  if (editPart(tr("Change Point"), [&](const Schedule& own) { return own.withPoints(points); }))
    selectPointAt(point.position);
}

bool ScheduleDocument::canRemovePoints() const {
  return std::ranges::any_of(selectedPoints(), [this](std::size_t index) {
    return !part().kind().hasPointValues() || part().points()[index].position != 0;
  });
}

void ScheduleDocument::removePoints() {
  if (!canRemovePoints()) return;
  const std::vector<std::size_t> indices = selectedPoints();
  const double position = part().points()[indices.front()].position;
  editPart(tr("Delete Points"), [&](const Schedule& own) { return withoutPoints(own, indices); });
  selectPointAt(position);
}

void ScheduleDocument::pasteTable(NamedSchedule& edited, const std::string& table) const {
  Notes notes;
  PointTable pasted = parsePointTable(table, notes);
  const bool isWhole = std::ranges::count(pasted.points, 0, &SchedulePoint::position) > 0;
  for (SchedulePoint& point : pasted.points) point.easing = Easing::Linear;
  const Schedule own = part().kind().hasPointValues() ? (isWhole ? part().withPoints(pasted.points)
                                                                 : withPointsMerged(part(), pasted.points))
                                                      : Schedule::map(schedule().unit(), pasted.points);
  edited.schedule = schedule().withPart(part_, own);
  if (isWhole && part_.empty() && pasted.unit) edited.schedule = edited.schedule.withUnit(*pasted.unit);
}

void ScheduleDocument::paste(const QString& text) {
  selection_.clear();
  Notes notes;
  const std::string content = text.toStdString();
  editEntry(tr("Paste"), [&](NamedSchedule& edited) {
    try {
      pasteTable(edited, content);
    } catch (const Error& error) {
      if (!mentionsConstructor(content)) throw error.within("the clipboard");
      const Schedule called =
          explainFailure([] { return std::string("the clipboard"); },
                         [&] { return parseConstructorCall(content, notes, schedule()); });
      edited.schedule = part_.empty() ? called : schedule().withPart(part_, called);
    }
  });
  emit selectionChanged();
  remark(notes);
}

QString ScheduleDocument::pointsAsText() const {
  std::vector<SchedulePoint> points;
  for (const std::size_t index : selectedPoints()) points.push_back(part().points()[index]);
  return qt(join(points.empty() ? part().points() : points, "", [this](const SchedulePoint& point) {
    return fmt::format("{}\t{}\n", point.position, part().valueAt(point.position));
  }));
}

}  // namespace gw
