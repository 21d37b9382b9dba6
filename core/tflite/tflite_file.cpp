#include "core/tflite/tflite_file.h"

#include <array>
#include <cmath>
#include <cstring>
#include <schema_generated.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {
namespace {

/// In the order of their codes.
constexpr std::string_view kOperatorNames =
    "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE "
    "EMBEDDING_LOOKUP FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D "
    "LOCAL_RESPONSE_NORMALIZATION LOGISTIC LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 RELU6 "
    "RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH SVDF TANH CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM "
    "EMBEDDING_LOOKUP_SPARSE PAD UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND "
    "TRANSPOSE MEAN SUB DIV SQUEEZE UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN "
    "EXP TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX "
    "MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV "
    "SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN FAKE_QUANT "
    "REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK REDUCE_MIN FLOOR_DIV "
    "REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR LEAKY_RELU "
    "SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK ELU "
    "REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE "
    "NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL "
    "PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS "
    "HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE "
    "READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE RANDOM_UNIFORM "
    "MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX "
    "UNSORTED_SEGMENT_SUM ATAN2 UNSORTED_SEGMENT_MIN SIGN BITCAST BITWISE_XOR RIGHT_SHIFT ";

ElementType elementTypeOfCode(std::size_t code) {
  using enum ElementType;
  constexpr std::array kTypes{Float32,   Float16,   Int32,  UInt8,   Int64,      String, Bool,
                              Int16,     Complex64, Int8,   Float64, Complex128, UInt64, Undefined,
                              Undefined, UInt32,    UInt16, Int4,    BFloat16};
  return code < kTypes.size() ? kTypes.at(code) : Undefined;
}

/// Files are often not aligned for numbers of eight bytes.
template <class To, class T>
std::vector<To> listOf(const flatbuffers::Vector<T>* stored) {
  std::vector<T> items(stored ? stored->size() : 0);
  if (!items.empty()) std::memcpy(items.data(), stored->Data(), items.size() * sizeof(T));
  return {items.begin(), items.end()};
}

template <class T>
std::uint32_t lengthOf(const flatbuffers::Vector<T>* stored) {
  return stored ? stored->size() : 0;
}

std::string_view bufferAt(const flat::File& file, std::uint32_t index, std::string_view content) {
  if (index == 0) return {};
  if (index >= lengthOf(file.buffers())) fail("there is no buffer {}", index);
  const flat::Buffer& buffer = *file.buffers()->Get(index);
  if (buffer.offset() <= 1)
    return buffer.bytes() ? std::string_view(reinterpret_cast<const char*>(buffer.bytes()->data()),
                                             buffer.bytes()->size())
                          : "";
  if (buffer.offset() > content.size() || buffer.size() > content.size() - buffer.offset())
    fail("its bytes lie past the end of the file");
  return content.substr(buffer.offset(), buffer.size());
}

void readQuantization(const flat::Quantization& stored, TfliteFile::Entry& entry) {
  if (lengthOf(stored.scales()) == 0 || isFloating(entry.type)) return;
  entry.scales = listOf<float>(stored.scales());
  entry.zeros = listOf<std::int64_t>(stored.zeros());
  if (entry.zeros.size() <= 1)
    entry.zeros.resize(entry.scales.size(), entry.zeros.empty() ? 0 : std::int64_t{entry.zeros.front()});
  // Some converters gave a bias the axis of its weights.
  entry.axis = entry.shape.size() == 1 || entry.scales.size() == 1 ? 0 : stored.axis();
  const bool hasAxis = entry.axis >= 0 && entry.axis < std::ssize(entry.shape) &&
                       entry.shape[entry.axis] == std::ssize(entry.scales);
  if (entry.zeros.size() != entry.scales.size() || (entry.scales.size() > 1 && !hasAxis))
    fail("its scales do not match its shape");
  if (!std::ranges::all_of(entry.scales, [](float scale) { return std::isfinite(scale) && scale >= 0; }))
    fail("a scale is negative or not finite");
}

TfliteFile::Entry readTensor(const flat::File& file, const flat::Tensor& stored, std::string_view content) {
  constexpr std::int64_t kMostElements = std::int64_t{1} << 40U;
  if (std::max(lengthOf(stored.shape()), lengthOf(stored.signature())) > TfliteFile::kHighestRank)
    fail("it has more than {} axes, the limit", TfliteFile::kHighestRank);
  TfliteFile::Entry entry{
      flatbuffers::GetString(stored.name()),    elementTypeOfCode(static_cast<std::uint8_t>(stored.type())),
      listOf<std::int64_t>(stored.shape()),     listOf<std::int64_t>(stored.signature()),
      bufferAt(file, stored.buffer(), content), stored.is_state()};
  if (entry.signature.size() != entry.shape.size() || entry.isStored()) entry.signature = entry.shape;
  if (elementCount(entry.shape) > kMostElements) fail("it has more than 2^40 elements, the limit");
  if (stored.sparsity()) failUnsupported("it is stored sparsely; convert the model without sparsity");
  if (entry.isStored() && bitsOf(entry.type) == 0) failUnsupported("weights of its type cannot be read");
  if (entry.isStored() && std::ssize(entry.bytes) < byteCount(entry.type, entry.shape))
    fail("it has {}, too few for {} {}", formatCount(std::ssize(entry.bytes), "byte"), nameOf(entry.type),
         formatShape(entry.shape));
  if (entry.isStored()) entry.bytes = entry.bytes.substr(0, byteCount(entry.type, entry.shape));
  if (stored.quantization()) readQuantization(*stored.quantization(), entry);
  return entry;
}

std::pair<std::string, bool> nameOfKind(const flat::File& file, std::uint32_t index) {
  static const std::vector<std::string_view> kNames = splitText(kOperatorNames, ' ');
  if (index >= lengthOf(file.kinds())) fail("an operator is of kind {}, which the file does not list", index);
  const flat::OperatorKind& kind = *file.kinds()->Get(index);
  const auto code = static_cast<std::size_t>(std::max<std::int32_t>(kind.short_code(), kind.code()));
  if (code >= kNames.size()) return {fmt::format("OPERATOR_{}", code), false};
  if (kNames[code] == "CUSTOM" && lengthOf(kind.custom_name()) > 0) return {kind.custom_name()->str(), true};
  return {std::string(kNames[code]), false};
}

/// After a version, a graph's index and a count come that many offsets.
Ints plannedOffsetsIn(const flat::File& file, std::size_t tensors, std::string_view content) {
  constexpr std::size_t kHead = 3;
  for (std::uint32_t index = 0; index < lengthOf(file.metadata()); ++index) {
    const flat::Metadata& entry = *file.metadata()->Get(index);
    if (flatbuffers::GetString(entry.name()) != "OfflineMemoryAllocation") continue;
    const std::string_view bytes = bufferAt(file, entry.buffer(), content);
    std::vector<std::int32_t> words(kHead + tensors);
    if (bytes.size() < 4 * words.size()) fail("its memory plan has too few offsets");
    std::memcpy(words.data(), bytes.data(), 4 * words.size());
    return {words.begin() + kHead, words.end()};
  }
  return {};
}

}  // namespace

TfliteFile::TfliteFile(std::string_view content) {
  const auto* start = reinterpret_cast<const std::uint8_t*>(content.data());
  flatbuffers::Verifier verifier(
      start, std::min<std::size_t>(content.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1), 16, 4 * kMostEntries);
  if (!flat::VerifyFileBuffer(verifier))
    fail(
        "is a TensorFlow Lite model that is truncated or damaged, or has over {} tensors and operators; copy "
        "or convert it again",
        formatCount(kMostEntries));
  const flat::File& file = *flat::GetFile(start);
  if (file.version() != 3)
    failUnsupported("is a TensorFlow Lite model of version {}, and only version 3 can be read",
                    file.version());
  if (lengthOf(file.graphs()) == 0) fail("is a TensorFlow Lite model without a graph");
  const flat::Graph& graph = *file.graphs()->Get(0);
  name = flatbuffers::GetString(graph.name());
  description = flatbuffers::GetString(file.description());

  // Entries may share their bytes, so a small file could otherwise stand for a huge model.
  std::int64_t room = 8 * std::ssize(content) + (1 << 20);
  const auto spend = [&](std::size_t bytes) {
    room -= static_cast<std::int64_t>(bytes);
    if (room < 0) fail("repeats its contents more than eightfold, the limit");
  };
  for (std::uint32_t index = 0; index < lengthOf(graph.tensors()); ++index) {
    const flat::Tensor& stored = *graph.tensors()->Get(index);
    const Entry& entry = tensors.emplace_back(
        explainFailure([&] { return fmt::format("the tensor '{}'", flatbuffers::GetString(stored.name())); },
                       [&] { return readTensor(file, stored, content); }));
    spend(entry.name.size() + entry.scales.size() + entry.bytes.size() / 8);
  }
  const auto indicesIn = [&](const flatbuffers::Vector<std::int32_t>* stored, std::int64_t least) {
    spend(lengthOf(stored));
    Ints indices = listOf<std::int64_t>(stored);
    for (const std::int64_t index : indices) {
      if (index < least || index >= std::ssize(tensors))
        fail("is damaged: it refers to tensor {} of {}", index, tensors.size());
    }
    return indices;
  };
  inputs = indicesIn(graph.inputs(), 0);
  outputs = indicesIn(graph.outputs(), 0);
  for (std::uint32_t index = 0; index < lengthOf(graph.operators()); ++index) {
    const flat::Operator* stored = graph.operators()->Get(index);
    auto [kind, isCustom] = nameOfKind(file, stored->kind());
    spend(kind.size());
    operations.push_back({std::move(kind), isCustom, indicesIn(stored->inputs(), -1),
                          indicesIn(stored->outputs(), 0), stored});
  }
  plannedOffsets = plannedOffsetsIn(file, tensors.size(), content);
}

bool isTfliteContent(std::string_view content) {
  return content.size() >= 8 && content.substr(4, 4) == "TFL3";
}

}  // namespace gw
