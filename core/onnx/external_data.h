#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <onnx/onnx_pb.h>

#include "core/base/atomic_file.h"
#include "core/base/mapped_file.h"
#include "core/base/progress.h"
#include "core/graph/node.h"

namespace gw {

/// Maps the data files of one model, refusing any that lie outside its folder.
class ExternalDataReader {
 public:
  ExternalDataReader() = default;
  explicit ExternalDataReader(const std::filesystem::path& modelPath) : modelPath_(absolute(modelPath)) {}

  Tensor read(const onnx::TensorProto& proto);

  const std::filesystem::path& modelPath() const { return modelPath_; }
  std::vector<std::shared_ptr<const MappedFile>> files() const;

 private:
  std::shared_ptr<const MappedFile> open(const std::string& location);

  std::filesystem::path modelPath_;
  std::map<std::string, std::shared_ptr<const MappedFile>> files_;
};

/// Lays out one data file while a model is exported, and writes it afterwards.
class ExternalDataWriter {
 public:
  enum class Policy : std::uint8_t {
    EmbedAll,
    KeepExternal,  ///< What was external stays so, and large new tensors join it.
    MoveOut,       ///< Every large tensor.
  };

  explicit ExternalDataWriter(Policy policy) : policy_(policy) {}

  bool takes(const StoredTensor& stored) const;

  /// Points `proto`, which must outlive this writer's use, at a place for the tensor.
  void place(const Tensor& tensor, onnx::TensorProto& proto);

  bool isEmpty() const { return entries_.empty(); }
  void setLocation(const std::string& fileName);
  void write(AtomicFile file, const Progress& progress) const;

 private:
  struct Entry {
    Tensor tensor;
    std::int64_t offset;
    onnx::StringStringEntryProto* location;
  };

  Policy policy_;
  std::vector<Entry> entries_;
  std::int64_t size_ = 0;
};

}  // namespace gw
