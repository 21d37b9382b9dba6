#include <limits>

#include <google/protobuf/arena.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/onnx/file_signature.h"
#include "core/onnx/model_file.h"
#include "core/onnx/proto_import.h"
#include "core/onnx/text_parser.h"

namespace gw {
namespace {

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
  void AddError(int line, int column, const std::string& message) override {
    if (text.empty()) text = fmt::format("line {}, column {}: {}", line + 1, column + 1, message);
  }

  std::string text;
};

void parseProtobufText(std::string_view text, onnx::ModelProto& proto) {
  FirstError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(100);
  if (!parser.ParseFromString(std::string(text), &proto)) fail("{}", error.text);
}

void parseBinary(std::string_view content, onnx::ModelProto& proto) {
  if (content.size() > std::numeric_limits<int>::max()) {
    fail("is larger than 2 GB, which an ONNX file cannot be; export it with external data");
  }
  if (proto.ParseFromArray(content.data(), static_cast<int>(content.size())) && proto.has_graph()) return;
  fail("{}", explainUnreadable(content));
}

Model read(std::string_view content, ExternalDataReader data, const Progress& progress) {
  google::protobuf::Arena arena;
  onnx::ModelProto& proto = *google::protobuf::Arena::CreateMessage<onnx::ModelProto>(&arena);
  switch (encodingOf(content)) {
    case ModelEncoding::OnnxText:
      parseOnnxText(withoutByteOrderMark(content), proto);
      break;
    case ModelEncoding::ProtobufText:
      parseProtobufText(withoutByteOrderMark(content), proto);
      break;
    case ModelEncoding::Binary:
      parseBinary(content, proto);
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
