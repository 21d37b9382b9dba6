#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/atomic_file.h"
#include "core/onnx/proto_export.h"

namespace gw {

/// The bytes of a model's file, as protobuf would write them. Large weights stay where they lie, so that
/// saving needs no second copy of them.
class EncodedModel {
 public:
  /// `proto` must live in an arena, and is as it was afterwards.
  EncodedModel(onnx::ModelProto& proto, const WithheldData& weights);

  void writeTo(AtomicFile& file) const;
  std::string joined() const;

 private:
  /// Bytes of its own, and then a weight's.
  struct Piece {
    std::string own;
    std::string_view borrowed;
  };
  using Pieces = std::vector<Piece>;

  static std::size_t sizeOf(const Pieces& pieces);
  /// `message`, with `entries` as the values of a field that it lacks.
  static Pieces spliced(const google::protobuf::Message& message, int field,
                        const std::vector<Pieces>& entries);

  Pieces pieces_;
};

}  // namespace gw
