#include "core/onnx/encoded_model.h"

#include <array>
#include <limits>

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "core/base/error.h"

namespace gw {
namespace {

using google::protobuf::internal::WireFormatLite;

void requireWithinTwoGigabytes(std::size_t bytes) {
  if (bytes > std::numeric_limits<int>::max()) fail("the model does not fit in ONNX's 2 GB");
}

/// Where protobuf, which writes fields in the order of their numbers, would put this one.
std::size_t placeOfField(const std::string& bytes, int field) {
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  while (true) {
    const int place = stream.CurrentPosition();
    const std::uint32_t tag = stream.ReadTag();
    if (tag == 0 || WireFormatLite::GetTagFieldNumber(tag) > field ||
        !WireFormatLite::SkipField(&stream, tag))
      return place;
  }
}

std::string headOfField(int field, std::size_t length) {
  using Stream = google::protobuf::io::CodedOutputStream;
  std::array<std::uint8_t, 16> head{};
  const std::uint32_t tag = WireFormatLite::MakeTag(field, WireFormatLite::WIRETYPE_LENGTH_DELIMITED);
  return {head.data(), Stream::WriteVarint64ToArray(length, Stream::WriteTagToArray(tag, head.data()))};
}

}  // namespace

std::size_t EncodedModel::sizeOf(const Pieces& pieces) {
  std::size_t size = 0;
  for (const Piece& piece : pieces) size += piece.own.size() + piece.borrowed.size();
  return size;
}

EncodedModel::Pieces EncodedModel::spliced(const google::protobuf::Message& message, int field,
                                           const std::vector<Pieces>& entries) {
  requireWithinTwoGigabytes(message.ByteSizeLong());
  const std::string rest = message.SerializeAsString();
  const std::size_t place = placeOfField(rest, field);
  Pieces pieces{{.own = rest.substr(0, place)}};
  for (const Pieces& entry : entries) {
    pieces.back().own += headOfField(field, sizeOf(entry));
    for (const Piece& piece : entry) {
      pieces.back().own += piece.own;
      pieces.back().borrowed = piece.borrowed;
      if (!piece.borrowed.empty()) pieces.emplace_back();
    }
  }
  pieces.back().own += std::string_view(rest).substr(place);
  return pieces;
}

EncodedModel::EncodedModel(onnx::ModelProto& proto, const WithheldData& weights) {
  if (weights.empty()) {
    requireWithinTwoGigabytes(proto.ByteSizeLong());
    pieces_.push_back({.own = proto.SerializeAsString()});
    return;
  }
  // Each level is encoded without the one below it. Messages keep their addresses while they are set aside.
  onnx::GraphProto* graph = proto.unsafe_arena_release_graph();
  std::vector<onnx::TensorProto*> tensors(graph->initializer_size());
  graph->mutable_initializer()->UnsafeArenaExtractSubrange(0, graph->initializer_size(), tensors.data());
  std::vector<Pieces> encoded;
  for (const onnx::TensorProto* tensor : tensors) {
    std::vector<Pieces> data;
    if (const auto weight = weights.find(tensor); weight != weights.end())
      data.push_back({{.borrowed = weight->second}});
    encoded.push_back(spliced(*tensor, onnx::TensorProto::kRawDataFieldNumber, data));
  }
  pieces_ = spliced(proto, onnx::ModelProto::kGraphFieldNumber,
                    {spliced(*graph, onnx::GraphProto::kInitializerFieldNumber, encoded)});
  for (onnx::TensorProto* tensor : tensors) graph->mutable_initializer()->UnsafeArenaAddAllocated(tensor);
  proto.unsafe_arena_set_allocated_graph(graph);
  requireWithinTwoGigabytes(sizeOf(pieces_));
}

void EncodedModel::writeTo(AtomicFile& file) const {
  for (const Piece& piece : pieces_) {
    file.write(piece.own);
    file.write(piece.borrowed);
  }
}

std::string EncodedModel::joined() const {
  std::string bytes;
  bytes.reserve(sizeOf(pieces_));
  for (const Piece& piece : pieces_) bytes.append(piece.own).append(piece.borrowed);
  return bytes;
}

}  // namespace gw
