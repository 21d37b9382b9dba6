#pragma once

#include <optional>
#include <string>

#include "core/tensor/tensor.h"

namespace gw::flat {
struct Operator;
}

namespace gw {

/// The first graph of a TensorFlow Lite file, with every index and size checked. It views the content, which
/// must outlive it.
struct TfliteFile {
  static constexpr std::int64_t kMostEntries = 1'000'000;
  static constexpr std::size_t kHighestRank = 8;

  struct Entry {
    std::string name;
    /// Undefined for a type that ONNX lacks.
    ElementType type = ElementType::Undefined;
    Shape shape;
    /// The same, with -1 where the size may change.
    Shape signature;
    /// Empty unless it is stored.
    std::string_view bytes;
    /// The runtime keeps it from one run to the next.
    bool isState = false;
    /// One for the whole tensor, or one for each place along the axis. Empty unless it is quantized.
    std::vector<float> scales;
    Ints zeros;
    std::int64_t axis = 0;

    bool isStored() const { return !bytes.empty(); }
  };

  struct Operation {
    /// "CONV_2D", or a custom operator's own name.
    std::string name;
    bool isCustom = false;
    /// Indices of tensors. An input that is left out is -1.
    Ints inputs;
    Ints outputs;
    const flat::Operator* options = nullptr;
  };

  /// Errors are worded to follow the file's name.
  explicit TfliteFile(std::string_view content);

  std::string name;
  std::string description;
  std::vector<Entry> tensors;
  std::vector<Operation> operations;
  Ints inputs;
  Ints outputs;
  /// By tensor, where a tool has placed it in TFLite Micro's arena, or -1. Empty if none has.
  Ints plannedOffsets;
};

bool isTfliteContent(std::string_view content);

}  // namespace gw
