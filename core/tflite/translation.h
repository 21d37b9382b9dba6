#pragma once

#include <functional>
#include <map>
#include <schema_generated.h>

#include "core/base/error.h"
#include "core/graph/builder.h"
#include "core/tflite/tflite_file.h"

namespace gw::tflite {

/// Adds the nodes for one operation. Operands are given by their place among its inputs. Whatever cannot be
/// translated throws an Unsupported error, and the operation then stays opaque.
class Translation : public Builder {
 public:
  using Entry = TfliteFile::Entry;

  /// What all the operations of a file share.
  struct Tensors {
    std::vector<Entry> entries;
    /// By tensor. Those that are stored get their weight when they are first read.
    std::vector<ValueId> values;
  };

  Translation(Editor& editor, Tensors& tensors, const TfliteFile::Operation& of);

  template <class Options>
  const Options* optionsIfAny() const {
    const bool matches = operation.options->options_type() == flat::OptionsTraits<Options>::enum_value;
    return matches ? static_cast<const Options*>(operation.options->options()) : nullptr;
  }

  template <class Options>
  const Options& options() const {
    require(optionsIfAny<Options>() != nullptr);
    return *optionsIfAny<Options>();
  }

  static void require(bool holds) {
    if (!holds) failUnsupported("this form has no translation");
  }

  bool has(std::size_t operand) const {
    return operand < operation.inputs.size() && operation.inputs[operand] >= 0;
  }
  const Entry& entry(std::size_t operand) const;
  const Entry& result(std::size_t index = 0) const;
  std::int64_t rank(std::size_t operand = 0) const { return std::ssize(entry(operand).shape); }

  /// These need a stored operand.
  Tensor stored(std::size_t operand) const;
  Ints storedIntegers(std::size_t operand) const;
  Tensor storedAsFloats(std::size_t operand) const;

  /// As the file has it, with its axes in another order if one is given.
  ValueId raw(std::size_t operand, const Ints& order = {});
  /// The numbers that it stands for.
  ValueId real(std::size_t operand, const Ints& order = {});
  /// The same for a value that was made from the operand's integers.
  ValueId dequantized(ValueId integers, std::size_t operand, const Ints& order = {});
  /// For sizes and indices.
  ValueId asInt64(std::size_t operand);

  ValueId node(const std::string& opType, std::vector<ValueId> inputs,
               std::vector<Attribute> attributes = {});
  std::vector<ValueId> nodeWithOutputs(std::size_t outputs, const std::string& opType,
                                       std::vector<ValueId> inputs, std::vector<Attribute> attributes);
  ValueId number(float value) { return constant("constant", Tensor::scalar(value)); }

  /// After one of the format's fused activations, as the result's type.
  ValueId quantized(ValueId numbers, std::int8_t activation = 0);
  /// Makes it the operation's result, with its axes in another order if one is given.
  void finish(ValueId value, const Ints& order = {}, std::size_t index = 0);

  const TfliteFile::Operation& operation;

 private:
  ValueId withScales(const char* opType, ValueId value, const Entry& of, const Ints& order);

  Tensors& tensors_;
};

/// By the operator's name in the file.
using Translators = std::map<std::string, std::function<void(Translation&)>, std::less<>>;

void addLayers(Translators& translators);
void addArithmetic(Translators& translators);
void addMovement(Translators& translators);

/// From channels last to channels first, and back.
inline const Ints kToChannelsFirst{0, 3, 1, 2};
inline const Ints kToChannelsLast{0, 2, 3, 1};

}  // namespace gw::tflite
