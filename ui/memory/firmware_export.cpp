#include "ui/memory/firmware_export.h"

#include <QFile>
#include <QFileInfo>

#include "core/firmware/export.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

FirmwareExport::FirmwareExport(MemoryDocument& document, Workspace& workspace)
    : document_(document), workspace_(workspace) {
  connect(&writing_, &Job::failed, &workspace, &Workspace::failed);
  connect(&document, &MemoryDocument::plansChanged, this, &FirmwareExport::writeIfReady);
  connect(&document.graph().analysis(), &ModelAnalysis::verificationChanged, this,
          &FirmwareExport::writeIfReady);
  connect(&document.graph().analysis(), &ModelAnalysis::reviewChanged, this, &FirmwareExport::writeIfReady);
  // The name was given for what was chosen then.
  connect(&document.graph(), &GraphDocument::recipeChanged, this, [this] {
    if (!path_.isEmpty())
      emit workspace_.warned(
          tr("%1 was not written, because the choices changed first.").arg(std::exchange(path_, {})));
  });
}

void FirmwareExport::ask(bool hasSelfTest) {
  askToSave(&workspace_, tr("Export Firmware"), tr("C source, with its header beside it (*.c)"),
            document_.graph().files().suggestedPath(".c"), FileRole::Export,
            [this, hasSelfTest](const QString& path) {
              if (!mayWriteCompanionsOf(path, hasSelfTest)) return;
              MemoryRecipe recipe = document_.recipe();
              recipe.options.runtime = RuntimeKind::Firmware;
              recipe.plansOriginal = false;
              document_.setRecipe(recipe, tr("Choose Runtime"));
              path_ = path;
              hasSelfTest_ = hasSelfTest;
              writeIfReady();
            });
}

/// The dialog asked only about the source, so a file of the user's own beside it must stay.
bool FirmwareExport::mayWriteCompanionsOf(const QString& source, bool hasSelfTest) {
  return std::ranges::all_of(
      firmware::companionsOf(toPath(source), hasSelfTest), [this](const std::filesystem::path& companion) {
        QFile file(companion);
        if (QFileInfo(companion).isFile() && file.open(QFile::ReadOnly) &&
            !file.read(1024).contains("Graphwright")) {
          emit workspace_.failed(tr("Nothing was written: it would replace %1, which is not from an earlier "
                                    "export. Choose another name.")
                                     .arg(file.fileName()));
          return false;
        }
        return dynamic_cast<GateKeeper&>(*workspace_.window()).admits(file.fileName(), FileRole::Export);
      });
}

void FirmwareExport::writeIfReady() {
  const GraphDocument& graph = document_.graph();
  const bool isPlanning = !document_.isCurrent() && document_.problem().isEmpty();
  if (path_.isEmpty() || graph.isReducing() || graph.analysis().isVerifying() ||
      graph.analysis().isReviewing() || isPlanning)
    return;
  const QString path = std::exchange(path_, {});
  if (!document_.isCurrent())
    return emit workspace_.failed(tr("%1 was not written: %2").arg(path, document_.problem()));
  if (!graph.files().canSave())
    return emit workspace_.failed(
        tr("%1 was not written, because the model cannot be saved; the Graph workspace says why.").arg(path));
  writing_.start(tr("Exporting"), [this, path, hasSelfTest = hasSelfTest_,
                                   planned = document_.planned()](const Progress& progress) {
    const PlanSubject& subject = planned->subject;
    const firmware::Firmware code(*subject.model, *inferShapes(subject.model, subject.sizes),
                                  planned->plan().options, progress.slice(0, 0.2));
    return [this, path,
            verification = firmware::exportFirmware(*subject.model, code, subject.name, toPath(path),
                                                    hasSelfTest, progress.slice(0.2, 1))] {
      emit workspace_.exported(path);
      if (verification.verdict != Verdict::Verified)
        emit workspace_.warned(tr("%1 is written, but %2.").arg(path, qt(verification.summary())));
      if (!verification.notes.empty()) emit workspace_.warned(qt(verification.notes.front()));
    };
  });
}

}  // namespace gw
