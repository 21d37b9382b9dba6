#include "core/onnx/file_signature.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>

#include "core/base/text.h"

namespace gw {
namespace {

struct Signature {
  std::size_t offset;
  std::string_view start;
  std::string_view explanation;
};

constexpr std::string_view kWebPage = "is a web page or XML, not an ONNX model; the download may have failed";
constexpr std::string_view kUtf16 = "is UTF-16 text; save ONNX text as UTF-8";

constexpr std::array<Signature, 15> kSignatures{{
    {0, "version https://git-lfs",
     "is a Git LFS pointer, not the model itself; fetch the model with 'git lfs pull'"},
    {0, "pk\x03\x04",
     "is a zip archive, such as a PyTorch checkpoint, not an ONNX model; unpack or export it first"},
    {0, "\x1f\x8b", "is compressed with gzip, not an ONNX model; unpack it first"},
    {0, "\x89hdf", "is an HDF5 file, such as a Keras model, not an ONNX model; export it to ONNX first"},
    {0, "\x80\x02\x8a\x0a",
     "is a PyTorch checkpoint in the old format, not an ONNX model; export it to ONNX first"},
    {0, "\x80\x04\x95", "is a Python pickle, not an ONNX model; export it to ONNX first"},
    {0, "gguf", "is a GGUF file, not an ONNX model"},

    {4, "ortm", "is in ONNX Runtime's own format; open the .onnx file that it was made from"},
    {8, "{\"", "is a safetensors file, which holds weights but no graph, not an ONNX model"},
    {0, "<!doctype", kWebPage},
    {0, "<html", kWebPage},
    {0, "<?xml", kWebPage},
    {0, "{", "is JSON, not an ONNX model"},
    {0, "\xff\xfe", kUtf16},
    {0, "\xfe\xff", kUtf16},
}};

const Signature* signatureOf(std::string_view content) {
  constexpr std::size_t kEnough = 64;
  const std::string head = lowerCase(withoutByteOrderMark(content).substr(0, kEnough));
  const auto found = std::ranges::find_if(kSignatures, [&](const Signature& signature) {
    const std::string_view text = signature.offset == 0 ? trimmed(head) : head;
    return signature.offset < text.size() && text.substr(signature.offset).starts_with(signature.start);
  });
  return found == kSignatures.end() ? nullptr : &*found;
}

/// Walks the top-level fields and gives how many bytes the last one lacks.
std::uint64_t missingBytes(std::string_view content) {
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(content.data()),
                                                static_cast<int>(content.size()));
  constexpr std::uint32_t kVarint = 0;
  constexpr std::uint32_t kLengthDelimited = 2;
  for (std::uint32_t tag = stream.ReadTag(); tag != 0; tag = stream.ReadTag()) {
    const std::uint32_t wireType = tag & 7U;
    if (wireType != kVarint && wireType != kLengthDelimited) return 0;
    std::uint64_t number = 0;
    if (!stream.ReadVarint64(&number)) return 1;
    if (wireType == kVarint) continue;
    const std::uint64_t left = content.size() - stream.CurrentPosition();
    if (number > left) return number - left;
    stream.Skip(static_cast<int>(number));
  }
  return 0;
}

}  // namespace

ModelEncoding encodingOf(std::string_view content) {
  if (signatureOf(content)) return ModelEncoding::Binary;
  std::string_view text = trimmed(withoutByteOrderMark(content));
  while (text.starts_with('#')) text = trimmed(text.substr(std::min(text.find('\n'), text.size())));
  if (text.starts_with('<')) return ModelEncoding::OnnxText;
  return text.starts_with("ir_version") ? ModelEncoding::ProtobufText : ModelEncoding::Binary;
}

std::string explainUnreadable(std::string_view content) {
  if (content.empty()) return "is empty";
  if (const Signature* signature = signatureOf(content)) return std::string(signature->explanation);
  // A GraphDef begins with a node, and a SavedModel with its version and a graph.
  if ((content.starts_with('\n') || content.starts_with("\x08\x01\x12")) &&
      content.find("\x12\x0bPlaceholder") != std::string_view::npos)
    return "is a TensorFlow graph, not an ONNX model; convert it first, as with tf2onnx";
  constexpr char kIrVersionTag = 0x08;
  if (content.front() != kIrVersionTag) {
    return "is not an ONNX model: neither binary ONNX nor ONNX text, which starts with <ir_version: ...>";
  }
  if (const std::uint64_t missing = missingBytes(content); missing > 0) {
    return fmt::format("is truncated: it ends after {}, at least {} too early; copy or export it again",
                       formatCount(std::ssize(content), "byte"),
                       formatCount(static_cast<std::int64_t>(missing), "byte"));
  }
  return "holds no readable ONNX graph: it is damaged or truncated, is another kind of protobuf file, or "
         "nests "
         "subgraphs more than 30 deep";
}

}  // namespace gw
