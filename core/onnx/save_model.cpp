#include <algorithm>
#include <limits>

#include <google/protobuf/arena.h>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/graph/statistics.h"
#include "core/onnx/encoded_model.h"
#include "core/onnx/file_signature.h"
#include "core/onnx/model_file.h"

namespace gw {
namespace {

namespace fs = std::filesystem;

// Leaves room for the graph itself below protobuf's 2 GB.
constexpr std::int64_t kMaxEmbeddedWeightBytes = 1'800'000'000;

/// A model as protobuf's messages, which point into its weights.
class Exported {
 public:
  Exported(const Model& model, ExternalDataWriter& data) : weights_(exportModel(model, data, *proto_)) {}

  EncodedModel encoded() { return {*proto_, weights_}; }

  void saveAs(const fs::path& path) {
    AtomicFile file(path);
    encoded().writeTo(file);
    file.commit();
  }

 private:
  google::protobuf::Arena arena_;
  onnx::ModelProto* proto_ = google::protobuf::Arena::CreateMessage<onnx::ModelProto>(&arena_);
  WithheldData weights_;
};

bool keepsWeightsIn(const Model& model, const fs::path& dataPath) {
  std::error_code absent;
  return std::ranges::any_of(model.header().dataFiles, [&](const auto& file) {
    return fs::equivalent(file->path(), dataPath, absent);
  });
}

/// Judged by content, since backups go by any name.
bool isModelThatReads(const fs::path& path, const fs::path& dataPath) {
  bool namesIt = false;
  try {
    const MappedFile file(path);
    const std::string_view content = file.bytes();
    const bool beginsWithIrVersion = content.starts_with('\x08');
    if (content.size() > std::numeric_limits<int>::max() ||
        (!beginsWithIrVersion && encodingOf(content) == ModelEncoding::Binary) ||
        content.find("location") == std::string_view::npos)
      return false;
    namesIt = content.find(dataPath.filename().string()) != std::string_view::npos;
    return keepsWeightsIn(loadModel(path), dataPath);
  } catch (const Error&) {
    return namesIt;  // Another program may still be able to read it.
  }
}

/// A model other than the one at `path` that needs the data file as it is. Empty if there is none.
fs::path otherReaderOf(const fs::path& dataPath, const Model& model, const fs::path& path) {
  std::error_code absent;
  if (!fs::exists(dataPath, absent)) return {};
  // A hard link goes on holding the old model, so only symbolic ones count as the same file.
  const auto stays = [&](const fs::path& other) {
    return fs::weakly_canonical(other, absent) != fs::weakly_canonical(fs::absolute(path), absent);
  };
  if (keepsWeightsIn(model, dataPath) && stays(model.header().sourcePath)) return model.header().sourcePath;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(path).parent_path(), absent)) {
    if (stays(entry) && isModelThatReads(entry, dataPath)) return entry;
  }
  return {};
}

/// Two files cannot be replaced in one step, and the old model must never meet the new data. So the new model
/// first points at a staged data file, and moves over to the final name once that holds the same bytes.
void replacePair(Exported& exported, ExternalDataWriter& data, const fs::path& path, const fs::path& dataPath,
                 const Progress& progress) {
  const fs::path staged = unusedPathBeside(dataPath);
  data.write(AtomicFile(staged, dataPath), progress);
  std::error_code error;
  try {
    data.setLocation(staged.filename().string());
    exported.saveAs(path);
  } catch (...) {
    fs::remove(staged, error);
    throw;
  }
  fs::remove(dataPath, error);
  fs::create_hard_link(staged, dataPath, error);
  if (error) data.write(AtomicFile(dataPath), {});  // FAT and some network shares have no hard links.
  data.setLocation(dataPath.filename().string());
  exported.saveAs(path);
  fs::remove(staged, error);
}

}  // namespace

void requireDataUnchanged(const Model& model) {
  for (const auto& file : model.header().dataFiles) {
    if (file->wasOverwritten())
      fail("{} changed after the model was opened; open it again", file->path().string());
  }
}

void declareDataFiles(FileGate& gate, const Model& model) {
  for (const auto& file : model.header().dataFiles) gate.reads(file->path(), FileRole::ModelData);
}

void declareReading(FileGate& gate, const Model& model, FileRole role) {
  gate.reads(model.header().sourcePath, role);
  declareDataFiles(gate, model);
}

std::string serializeModel(const Model& model) {
  requireDataUnchanged(model);
  ExternalDataWriter data(ExternalDataWriter::Policy::EmbedAll);
  return Exported(model, data).encoded().joined();
}

std::string saveModel(const Model& model, const fs::path& path, const Progress& progress) {
  using Policy = ExternalDataWriter::Policy;

  if (lowerCase(path.extension().string()) == ".tflite")
    failUsage("{} is not written: models are saved as ONNX, so the name should end in .onnx", path.string());
  requireDataUnchanged(model);

  Policy policy = model.header().dataFiles.empty() ? Policy::EmbedAll : Policy::KeepExternal;
  if (policy == Policy::EmbedAll && statisticsOf(model).weightBytes > kMaxEmbeddedWeightBytes)
    policy = Policy::MoveOut;
  ExternalDataWriter data(policy);
  Exported exported(model, data);
  progress.throwIfCancelled();

  if (data.isEmpty()) {
    exported.saveAs(path);
    return {};
  }

  const fs::path usualPath = fs::path(path) += ".data";
  const fs::path reader = otherReaderOf(usualPath, model, path);
  fs::path dataPath = usualPath;
  for (int number = 1; !reader.empty() && (number == 1 || !otherReaderOf(dataPath, model, path).empty());
       ++number)
    dataPath = numberedPath(usualPath, number);
  if (std::error_code absent; fs::exists(dataPath, absent)) {
    replacePair(exported, data, path, dataPath, progress);
  } else {
    AtomicFile file(path);
    data.setLocation(dataPath.filename().string());
    exported.encoded().writeTo(file);
    data.write(AtomicFile(dataPath), progress);
    file.commit();
  }
  if (reader.empty()) return {};
  return fmt::format("The weights are in {}, because {} reads {}.", dataPath.filename().string(),
                     reader.filename().string(), usualPath.filename().string());
}

}  // namespace gw
