#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <QString>
#include <QTemporaryDir>

#include "core/reduce/driver.h"

namespace gw::testing {

/// ONNX text with a header in front of a graph. The domain "local" is imported for functions and unknown
/// operators.
std::string withHeader(const std::string& graph, int opset = 18, int irVersion = 8);
Model modelOf(const std::string& graph, int opset = 18, int irVersion = 8);

/// Two quantized layers with a residual between them, on 64 elements.
inline constexpr const char* kQuantizedResidual = R"(g (int8[16,4] x) => (int8[16,4] y)
    <float s = {0.1}, int8 z = {0}, int8[4,4] w = {1, 2, 3, 4, -5, 6, 7, 8, 9, -8, 7, 6, 5, 4, -3, 2}> {
  a = DequantizeLinear(x, s, z) v = DequantizeLinear(w, s, z) b = MatMul(a, v) c = Relu(b) q = QuantizeLinear(c, s, z)
  d = DequantizeLinear(q, s, z) e = Add(d, a) y = QuantizeLinear(e, s, z) })";

/// The nodes in order, as "y = Relu(x); z = Neg(y)", with subgraphs in braces.
QString listing(const Model& model, GraphId graph = Model::kMainGraph);

/// The operators in order, with their attributes and short constants: "Reshape [0, -1]; Softmax axis=1".
QString outline(const Model& model);

/// Reduced by the standard rules, then saved and read again, so that the result is known to be a valid file.
Model reduced(const Model& model, const ReduceOptions& options = {});

/// Why each rule that nearly applied left a node of the result alone.
QString nearMisses(const Model& model, const ReduceOptions& options = {});

ValueId valueNamed(const Model& model, const std::string& name);

/// "float32 2×3 [1, 2, …]"
QString describe(const Tensor& tensor);

/// Inputs and outputs are in the graph's order.
std::vector<Tensor> run(const Model& model, const std::vector<Tensor>& inputs = {});

/// The message of what `action` throws, or "no error".
QString errorOf(const std::function<void()>& action);

/// A folder that lasts as long as the test.
class Scratch {
 public:
  std::filesystem::path path(const std::string& name) const;
  std::filesystem::path write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;
  /// The names in it, sorted and joined by spaces.
  QString contents() const;

 private:
  QTemporaryDir folder_;
};

template <class Text>
QString asQString(const Text& text) {
  if constexpr (std::is_same_v<Text, std::string>) {
    return QString::fromStdString(text);
  } else {
    return text;
  }
}

}  // namespace gw::testing

#define VERIFY_CONTAINS(text, part)                                                      \
  do {                                                                                   \
    const QString actualText = gw::testing::asQString(text);                             \
    QVERIFY2(actualText.contains(gw::testing::asQString(part)), qPrintable(actualText)); \
  } while (false)
