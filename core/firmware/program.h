#pragma once

#include <optional>

#include "core/graph/model.h"
#include "core/ops/integer_ports.h"

namespace gw::firmware {

/// A tensor as it lies in the arena or in flash. Slices and transposes only change this.
struct View {
  /// Of the program's storages; negative for a constant.
  int storage = -1;
  /// Float32, or Int8 for integers. Those of a uint8 tensor are held as 128 less.
  ElementType type = ElementType::Float32;
  Shape shape;
  /// Both in elements.
  Ints strides;
  std::int64_t offset = 0;
  /// All of a constant's elements.
  Tensor constant;

  static View of(const Tensor& constant);

  std::int64_t elementBytes() const { return bitsOf(type) / 8; }
  std::int64_t count() const { return elementCount(shape); }
  std::int64_t rank() const { return std::ssize(shape); }
  /// Of its storage: the first byte that it covers, and the one after the last.
  std::pair<std::int64_t, std::int64_t> bytes() const;

  /// Its axes from the outermost to the innermost.
  Ints order() const;
  /// Whether its elements follow each other without gaps, with the axes in that order.
  bool isDenseIn(const Ints& order) const;

  View permuted(const Ints& axes) const;
  View broadcastTo(const Shape& wider) const;
};

/// The axes as they come, and with the channels of an image last.
Ints plainOrder(std::int64_t rank);
Ints channelsLastOrder(std::int64_t rank);

/// Bytes of the arena. A part of a Concat may lie within the storage of the whole.
struct Storage {
  std::int64_t bytes = 0;
  /// What the map calls it.
  ValueId value;
  int parent = -1;
  std::int64_t offsetInParent = 0;
};

/// A field of a kernel's parameters: a value as C writes it, or an array that it points to.
struct Field {
  std::string name;
  std::string text;
  std::optional<Tensor> array;
};

struct Argument {
  enum class Use : std::uint8_t { Reads, Writes, Updates, Absent };

  View view;
  Use use = Use::Reads;
  /// For an input that the result may overlap, as the kernel declares it.
  std::optional<std::int64_t> lead;
};

struct KernelCall {
  NodeId node;
  std::string kernel;
  std::string parameters;
  std::vector<Field> fields;
  std::vector<Argument> arguments;
};

struct FirmwarePort {
  ValueId value;
  ElementType type;
  View view;
  std::optional<Quantization> quantization;
};

/// Integers of the model that are complete after a call, for checking it layer by layer.
struct Milestone {
  ValueId value;
  View view;
  std::size_t call;
};

/// A model as calls of the kernels, before anything has its place.
struct Program {
  std::vector<Storage> storages;
  std::vector<KernelCall> calls;
  std::vector<FirmwarePort> inputs;
  std::vector<FirmwarePort> outputs;
  std::vector<Milestone> milestones;
  /// The quantized layers that have only a float kernel.
  std::vector<NodeId> inFloats;

  /// The outermost storage that holds one, and where.
  std::pair<int, std::int64_t> rootOf(int storage) const;

  /// The constants that the calls read, each once.
  std::vector<Tensor> arrays() const;
};

}  // namespace gw::firmware
