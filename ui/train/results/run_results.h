#pragma once

#include "core/train/judge/scores.h"
#include "ui/common/derived.h"
#include "ui/train/train_files.h"

namespace gw {

struct JudgedPredictions {
  JudgedPredictions(std::string about, Predictions made)
      : subject(std::move(about)),
        predictions(std::make_shared<const Predictions>(std::move(made))),
        scores(*predictions) {}

  /// "Epoch 7 on 60 validation samples"
  std::string subject;
  std::shared_ptr<const Predictions> predictions;
  Scores scores;
};

/// What the selected run's result says about its validation samples, or about a file that the user chose.
class RunResults : public QObject {
  Q_OBJECT

 public:
  RunResults(const TrainSetup& setup, const RunControl& runs, TrainFiles& files, Workspace& workspace);

  /// Null while there is none.
  const JudgedPredictions* shown() const { return ofFile_ ? ofFile_.get() : validation_.get(); }
  QString problem() const { return validation_.failure().value_or(QString()); }
  bool isWorking() const { return validation_.isRunning(); }
  /// The validation samples are judged only while someone looks.
  void setAwake(bool isAwake);

  /// With the selected run's result, or else with the open model.
  bool canPredict() const { return checkpoint() || setup_.model(); }
  void predictFile(const QString& path);

  QList<Job*> jobs() { return {validation_.job(), &predicting_}; }

 signals:
  void changed();
  void filePredicted();

 private:
  struct Key {
    TrainFiles::TaskSource task;
    std::shared_ptr<const Checkpoint> checkpoint;
    KeptEpoch epoch;

    static QString title() { return tr("Judging the result"); }
    JudgedPredictions derive(const Progress& progress) const;
    bool operator==(const Key& other) const { return checkpoint == other.checkpoint && epoch == other.epoch; }
  };

  /// Of the selected run, unless that is running.
  std::shared_ptr<const Checkpoint> checkpoint() const;
  void update();

  const TrainSetup& setup_;
  const RunControl& runs_;
  TrainFiles& files_;
  bool isAwake_ = false;
  std::shared_ptr<const JudgedPredictions> ofFile_;
  Derived<Key, JudgedPredictions> validation_{[this] { emit changed(); }};
  Job predicting_;
};

}  // namespace gw
