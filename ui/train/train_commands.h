#pragma once

#include "core/train/loop/rate_range.h"
#include "ui/train/train_files.h"
#include "ui/train/train_schedule.h"

namespace gw {

class GraphDocument;

/// Starts, resumes and tests runs on the setup, and makes models of them. It reports through the workspace's
/// signals.
class TrainCommands : public QObject {
  Q_OBJECT

 public:
  TrainCommands(GraphDocument& graph, TrainSetup& setup, TrainSchedule& schedule, RunControl& runs,
                TrainFiles& files, Workspace& workspace);

  bool mayBegin() const;
  void proceed(bool takesOneStep);
  void trainSample();
  void findRate();
  void makeMlp(const QString& hiddenWidths);
  /// For as many classes as the data has, as an edit of the model.
  void replaceHead();
  void showTrainingGraph();
  void openResult();
  /// Gives up what was asked for and has not happened yet.
  void abandon();
  Job& job() { return deriving_; }

 signals:
  void aboutToTrain();
  void rateTested(const gw::RangeTest& test);
  void graphRequested();

 private:
  /// What becomes of a model that was made here.
  enum class Showing : std::uint8_t { Here, InGraph, Aside };

  void followSetup();
  ScheduleSet schedules();
  void whenReady(std::function<void()> proceed);
  void begin(std::shared_ptr<const Checkpoint> checkpoint = nullptr);
  void beginFrom(const std::shared_ptr<const TrainingTask>& task,
                 const std::shared_ptr<const Checkpoint>& checkpoint);
  void showMade(const QString& title, const std::string& name,
                const std::function<Model(const Progress&)>& make, Showing showing);

  GraphDocument& graph_;
  TrainSetup& setup_;
  TrainSchedule& schedule_;
  RunControl& runs_;
  TrainFiles& files_;
  Workspace& workspace_;
  /// What the user asked for while the task was still being prepared.
  std::function<void()> waiting_;
  Job deriving_;
};

}  // namespace gw
