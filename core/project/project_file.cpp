#include "core/project/project_file.h"

#include "core/base/atomic_file.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "core/project/project_json.h"

namespace gw {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWeightsPrefix = "graphwright-";
constexpr const char* kVectorsExtension = ".npz";

/// A file's name follows from its content, so one that is there is never written again, and the old project
/// keeps all of its files until the new one is in place.
class WeightsFolder {
 public:
  explicit WeightsFolder(fs::path folder) : folder_(std::move(folder)) {}

  fs::path keep(const std::string& name, const std::function<void(const fs::path&)>& write) {
    fs::path file = folder_ / (std::string(kWeightsPrefix) + name);
    std::error_code leftToTheWriter;
    create_directory(folder_, leftToTheWriter);
    if (!exists(file, leftToTheWriter)) write(file);
    spare(file);
    return file;
  }

  void spare(const fs::path& file) { used_.insert(file.filename()); }

  /// Only files that Graphwright named, and then the folder if it is empty.
  void removeUnused() const {
    std::error_code leftAsItIs;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, leftAsItIs)) {
      const fs::path name = entry.path().filename();
      if (name.string().starts_with(kWeightsPrefix) && !used_.contains(name)) remove(entry, leftAsItIs);
    }
    if (!is_symlink(folder_, leftAsItIs) && is_directory(folder_, leftAsItIs)) remove(folder_, leftAsItIs);
  }

 private:
  fs::path folder_;
  std::set<fs::path> used_;
};

void keepResult(StoredRun& run, WeightsFolder& folder) {
  const auto name = [&](std::int64_t steps, const char* ending) {
    return fmt::format("run-{:x}-{}{}", run.id, steps, ending);
  };
  if (run.checkpoint) {
    run.dataPath = run.checkpoint->data.path;
    run.resultFile = folder.keep(name(run.checkpoint->steps, Checkpoint::kExtension),
                                 [&](const fs::path& file) { saveCheckpoint(*run.checkpoint, file); });
  } else if (run.vectors) {
    run.resultFile = folder.keep(name(run.steps, kVectorsExtension),
                                 [&](const fs::path& file) { saveNpz(run.vectors->asArrays(), file); });
  }
  folder.spare(run.resultFile);
}

void loadResult(StoredRun& run) {
  if (run.resultFile.extension() == kVectorsExtension) {
    run.vectors = std::make_shared<const WordVectors>(WordVectors::fromArrays(loadNpz(run.resultFile)));
  } else {
    Checkpoint checkpoint = loadCheckpoint(run.resultFile);
    // The checkpoint's own path is absolute, and the data may have moved with the project.
    checkpoint.data.path = run.dataPath;
    run.checkpoint = std::make_shared<const Checkpoint>(std::move(checkpoint));
  }
  run.resultFile.clear();
}

}  // namespace

bool isProjectFile(const fs::path& path) {
  return lowerCase(path.extension().string()) == Project::kExtension;
}

fs::path weightsFolderOf(const fs::path& projectPath) {
  return fs::path(projectPath).replace_extension(".gwweights");
}

void saveProject(Project project, const fs::path& path, const Progress& progress) {
  AtomicFile file(path);
  WeightsFolder folder(weightsFolderOf(absolute(path)));
  if (ModelSource& source = project.model.source; source.made) {
    const std::string bytes = serializeModel(*source.made);
    source.path = folder.keep(fmt::format("model-{:x}.onnx", std::hash<std::string>()(bytes)),
                              [&](const fs::path& target) { writeFileAtomically(target, bytes); });
  }
  folder.spare(project.model.source.path);
  for (StoredRun& run : project.training.runs) {
    progress.throwIfCancelled();
    keepResult(run, folder);
  }
  file.write(formatProject(std::move(project), absolute(path).parent_path()));
  progress.throwIfCancelled();
  file.commit();
  folder.removeUnused();
}

ProjectFile loadProject(const fs::path& path) {
  ProjectFile file;
  file.project = explainFailure(
      [&] { return path.string(); },
      [&] { return parseProject(MappedFile(path).bytes(), absolute(path).parent_path(), file.notes); });
  if (ModelSource& source = file.project.model.source; !source.path.empty() && !source.sample.empty()) {
    try {
      source = {.sample = source.sample, .made = std::make_shared<const Model>(loadModel(source.path))};
    } catch (const Error&) {
      source.sample.clear();  // It is then a model like any other whose file is missing or damaged.
    }
  }
  return file;
}

void loadResults(ProjectFile& file, const Progress& progress) {
  for (StoredRun& run : file.project.training.runs) {
    progress.throwIfCancelled();
    try {
      if (!run.resultFile.empty()) loadResult(run);
    } catch (const Error& error) {
      file.notes.push_back(fmt::format("{} has its curves but not its weights: {}.", run.name, error.what()));
    }
  }
}

}  // namespace gw
