#include <fstream>
#include <limits>

#include <google/protobuf/arena.h>

#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/graph/editor.h"
#include "core/onnx/file_signature.h"
#include "core/onnx/model_file.h"
#include "core/onnx/proto_import.h"
#include "core/onnx/protobuf_text.h"
#include "core/onnx/text_parser.h"
#include "core/tflite/tflite_file.h"
#include "core/tflite/tflite_import.h"

namespace gw {
namespace {

/// `path` is where the content is mapped from, if anywhere. Reading it as a stream keeps those pages out of
/// memory.
void parseBinary(std::string_view content, const std::filesystem::path& path, onnx::ModelProto& proto) {
  if (content.size() > std::numeric_limits<int>::max()) {
    fail("is larger than 2 GB, which an ONNX file cannot be; export it with external data");
  }
  std::ifstream stream(path, std::ios::binary);
  const bool isParsed = path.empty() ? proto.ParseFromArray(content.data(), static_cast<int>(content.size()))
                                     : proto.ParseFromIstream(&stream);
  if (isParsed && proto.has_graph()) return;
  fail("{}", explainUnreadable(content));
}

Model read(std::string_view content, ExternalDataReader data, const Progress& progress) {
  if (isTfliteContent(content)) {
    Model model = importTflite(content, progress);
    ModelHeader header = model.header();
    header.sourcePath = data.modelPath();
    Editor(model).setHeader(std::move(header));
    return model;
  }
  google::protobuf::Arena arena;
  onnx::ModelProto& proto = *google::protobuf::Arena::CreateMessage<onnx::ModelProto>(&arena);
  switch (encodingOf(content)) {
    case ModelEncoding::OnnxText:
      parseOnnxText(withoutByteOrderMark(content), proto);
      break;
    case ModelEncoding::ProtobufText:
      if (!proto.ParseFromString(binaryOfProtobufText(withoutByteOrderMark(content))))
        fail("nests its subgraphs too deeply");
      break;
    case ModelEncoding::Binary:
      parseBinary(content, data.modelPath(), proto);
      break;
  }
  progress.report(0.5);
  return importModel(proto, data, progress);
}

}  // namespace

Model loadModel(const std::filesystem::path& path, const Progress& progress) {
  return explainFailure([&] { return path.string(); },
                        [&] { return read(MappedFile(path).bytes(), ExternalDataReader(path), progress); });
}

Model parseModel(std::string_view content) {
  return read(content, ExternalDataReader(), {});
}

}  // namespace gw
