#include "ui/shell/model_watch.h"

#include <QDateTime>
#include <QFileInfo>

#include "core/base/mapped_file.h"
#include "ui/common/banner.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/document/graph_document.h"

namespace gw {
namespace {

QString stampOf(const StagedModel& opened) {
  std::vector paths{opened.source.path};
  for (const auto& file : opened.model.header().dataFiles) paths.push_back(file->path());
  QString stamp;
  for (const std::filesystem::path& path : paths) {
    const QFileInfo file(qt(path.string()));
    stamp += QString("%1 %2;").arg(file.size()).arg(file.lastModified().toMSecsSinceEpoch());
  }
  return stamp;
}

}  // namespace

// It polls, because notifications miss network drives and end when a file is replaced by renaming.
ModelWatch::ModelWatch(GraphDocument& document, Banner& banner) : document_(document), banner_(banner) {
  looking_.setInterval(500);
  connect(&looking_, &QTimer::timeout, this, &ModelWatch::look);
  connect(&document, &GraphDocument::modelChanged, this, &ModelWatch::startOver);
  connect(&document.files(), &ModelFiles::modelMissed, this, [this](const QString& reason) {
    offerToLocate(tr("The project's model is not open. %1. Your choices for it are kept.").arg(reason));
  });
}

void ModelWatch::startOver() {
  const StagedModel* opened = document_.ownModel();
  // A training graph that is shown in its place changes nothing.
  const bool wasAside = std::exchange(isAside_, opened != document_.opened());
  if (std::exchange(watched_, opened) == opened && (wasAside || isAside_)) return;
  banner_.hide();
  if (!opened || opened->source.path.empty()) return looking_.stop();
  announced_ = previous_ = stampOf(*opened);
  looking_.start();
}

void ModelWatch::look() {
  const QString stamp = stampOf(*document_.ownModel());
  const bool isBeingWritten = std::exchange(previous_, stamp) != stamp;
  if (isBeingWritten || std::exchange(announced_, stamp) == stamp) return;
  const ModelSource& source = document_.ownModel()->source;
  const QString path = qt(source.path.string());
  if (!QFileInfo::exists(path))
    return offerToLocate(tr("%1 was moved or deleted. What you see is still as it was read.").arg(path));
  banner_.offer(tr("%1 has changed on disk. Reloading keeps your choices.").arg(qt(source.displayName())),
                {{"reloadModel", tr("Re&load"), [this, path] { reopen(path); }}});
}

void ModelWatch::offerToLocate(const QString& message) {
  const auto locate = [this] {
    askToOpen(&banner_, tr("Locate %1").arg(qt(document_.files().choices().source.displayName())),
              modelFilters(), [this](const QString& path) { reopen(path); });
  };
  banner_.offer(message, {{"locateModel", tr("&Locate…"), locate}});
}

void ModelWatch::reopen(const QString& path) {
  ModelChoices choices = document_.files().choices();
  choices.source = {.path = toPath(path)};
  document_.files().reopen(choices);
}

}  // namespace gw
