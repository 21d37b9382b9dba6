#include <limits>

#include <google/protobuf/arena.h>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/graph/statistics.h"
#include "core/onnx/model_file.h"
#include "core/onnx/proto_export.h"

namespace gw {
namespace {

namespace fs = std::filesystem;

// Leaves room for the graph itself below protobuf's 2 GB.
constexpr std::int64_t kMaxEmbeddedWeightBytes = 1'800'000'000;

std::string encode(const onnx::ModelProto& proto) {
  if (proto.ByteSizeLong() > std::numeric_limits<int>::max()) fail("the model does not fit in ONNX's 2 GB");
  return proto.SerializeAsString();
}

void refuseToReplaceSourceData(const Model& model, const fs::path& path, const fs::path& dataPath) {
  std::error_code absent;
  const bool replacesSource = fs::equivalent(path, model.header().sourcePath, absent);
  for (const auto& file : model.header().dataFiles) {
    if (fs::equivalent(file->path(), path, absent) ||
        (!replacesSource && fs::equivalent(file->path(), dataPath, absent))) {
      fail(
          "cannot write {}: that would replace {}, which holds the weights of the original; choose another "
          "name",
          path.string(), file->path().filename().string());
    }
  }
}

/// Two files cannot be replaced in one step, and the old model must never meet the new data. So the new model
/// first points at a staged data file, and moves over to the final name once that holds the same bytes.
void replacePair(const onnx::ModelProto& proto, ExternalDataWriter& data, const fs::path& path,
                 const fs::path& dataPath, const Progress& progress) {
  const fs::path staged = unusedPathBeside(dataPath);
  data.write(staged, progress);
  std::error_code error;
  try {
    data.setLocation(staged.filename().string());
    writeFileAtomically(path, encode(proto));
  } catch (...) {
    fs::remove(staged, error);
    throw;
  }
  fs::remove(dataPath, error);
  fs::create_hard_link(staged, dataPath, error);
  if (error) data.write(dataPath, {});  // FAT and some network shares have no hard links.
  data.setLocation(dataPath.filename().string());
  writeFileAtomically(path, encode(proto));
  fs::remove(staged, error);
}

}  // namespace

void requireDataUnchanged(const Model& model) {
  for (const auto& file : model.header().dataFiles) {
    if (file->wasOverwritten())
      fail("{} changed after the model was opened; open it again", file->path().string());
  }
}

std::string serializeModel(const Model& model) {
  ExternalDataWriter data(ExternalDataWriter::Policy::EmbedAll);
  onnx::ModelProto proto;
  exportModel(model, data, proto);
  return encode(proto);
}

void saveModel(const Model& model, const fs::path& path, const Progress& progress) {
  using Policy = ExternalDataWriter::Policy;
  const fs::path dataPath = fs::path(path) += ".data";
  requireDataUnchanged(model);
  refuseToReplaceSourceData(model, path, dataPath);

  Policy policy = model.header().dataFiles.empty() ? Policy::EmbedAll : Policy::KeepExternal;
  if (policy == Policy::EmbedAll && statisticsOf(model).weightBytes > kMaxEmbeddedWeightBytes)
    policy = Policy::MoveOut;
  ExternalDataWriter data(policy);
  google::protobuf::Arena arena;
  onnx::ModelProto& proto = *google::protobuf::Arena::CreateMessage<onnx::ModelProto>(&arena);
  exportModel(model, data, proto);
  progress.throwIfCancelled();

  std::error_code absent;
  if (!data.isEmpty() && fs::exists(dataPath, absent))
    return replacePair(proto, data, path, dataPath, progress);
  AtomicFile file(path);
  data.setLocation(dataPath.filename().string());
  file.write(encode(proto));
  if (!data.isEmpty()) data.write(dataPath, progress);
  file.commit();
}

}  // namespace gw
