#pragma once

#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/graph/model.h"

namespace gw::testing {

/// Writes a graph with the input `x`, of shape n×4×6, as ONNX text. It learns shapes by running what it has,
/// so that it does not lean on the inference that the rules use.
class GraphText {
 public:
  struct Known {
    std::string name;
    /// With -1 for each size that depends on n.
    Shape shape;

    std::int64_t rank() const { return std::ssize(shape); }
  };

  GraphText(std::uint64_t seed, int version) : random(seed), opset(version) {}

  /// `head` is an operator with its attributes. Gives the names of its results.
  std::vector<std::string> addNode(const std::string& head, const std::vector<std::string>& inputs,
                                   int outputs);
  std::string add(const std::string& head, const std::vector<std::string>& inputs) {
    return addNode(head, inputs, 1)[0];
  }

  /// With a list that was an attribute before the opset `inputSince`.
  std::vector<std::string> addWithList(const std::string& opType, std::string attributes,
                                       const std::string& input, const std::string& listName,
                                       const Ints& list, int inputSince, int outputs = 1);

  /// Each is stored as a weight or as a Constant node, by chance.
  std::string integers(const Ints& values);
  std::string integer(std::int64_t value);
  std::string number(double value);
  std::string floats(const Shape& shape, double low = -1, double high = 1);

  /// Throws if the graph so far does not run, or the value is not a small float tensor of modest values.
  Known measure(const std::string& name) const;

  Model model(const std::vector<Known>& outputs) const;

  Random random;
  int opset;

 private:
  std::string constant(const std::string& type, const std::string& elements);
  Model modelWith(const std::string& outputs) const;

  std::vector<std::string> weights_;
  std::string nodes_;
  int names_ = 0;
};

std::string listText(const Ints& values);

}  // namespace gw::testing
