#pragma once

#include "core/base/file_gate.h"
#include "core/project/model_choices.h"
#include "ui/common/job.h"

namespace gw {

class GraphDocument;

/// How models come into a document and go out of it.
class ModelFiles : public QObject {
  Q_OBJECT

 public:
  explicit ModelFiles(GraphDocument& document);

  /// Is asked before the model and the choices for it give way to another model, or to none.
  using Guard = std::function<void(const ModelSource& next, const std::function<void()>& proceed)>;
  void setGuard(Guard guard) { guard_ = std::move(guard); }
  /// What is open stays open until the new model has been read. The same file again keeps its choices.
  void open(const ModelSource& source, const std::function<void()>& then = {});
  void close();
  /// The user's model and the choices for it, even while it is missing or another is shown.
  ModelChoices choices() const;
  /// These do not ask the guard. The first keeps what is open if the model cannot be read; the second holds
  /// on to the new choices.
  void reopen(const ModelChoices& choices) { load(choices, {}); }
  void replace(const ModelChoices& choices);
  void openAside(const ModelSource& source);
  /// Tries again what was asked for last, if that could not be read.
  void allowDataFolder(const QString& path);
  /// Puts another file in the place of the reduction, once it has been read.
  void compareWith(const QString& path);

  /// Not while the verdict is awaited, and never if the outputs differ.
  bool canSave() const;
  void save(const QString& path);
  /// Not before the edits are checked, and never if one is skipped, fails its check or leaves the model
  /// invalid.
  bool areEditsSound() const;
  void saveEdited(const QString& path);
  void exportEdits(const QString& path);
  /// They follow those that there are.
  void importEdits(const QString& path);
  /// Saves the selected nodes as a model of their own.
  void extractSelection(const QString& path);
  /// Beside the open model, with its ending replaced.
  QString suggestedPath(const QString& suffix) const;
  void declareReads(FileGate& gate) const;

  QList<Job*> jobs() { return {&opening_, &saving_}; }

 signals:
  /// The model that `replace` asked for could not be read.
  void modelMissed(const QString& reason);
  void noted(const QString& notes);
  void saved(const QString& path);
  void exported(const QString& path);

 private:
  MemoryRecipe lastingMemoryChoices() const;
  void load(const ModelChoices& wanted, const std::function<void()>& then);
  Job::Finish write(const Model& model, const QString& path, const Progress& progress);

  GraphDocument& document_;
  Guard guard_;
  /// Set while the user's model could not be read yet.
  std::optional<ModelChoices> awaited_;
  /// Repeats the latest request, until that has succeeded.
  std::function<void()> retry_;
  Job opening_;
  Job saving_{Job::Kind::Writing};
};

}  // namespace gw
