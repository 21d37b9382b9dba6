#include "tests/support/deep_model.h"

#include <fmt/core.h>

#include "core/graph/builder.h"
#include "tests/support/random_graphs.h"

namespace gw::testing {

Model deepModel(int layers) {
  Model model = emptyModel("deep", 18);
  Editor editor(model);
  Builder graph(editor);
  const Dims shape{Dim::named("tokens"), 4};
  ValueId x = graph.input("x", ElementType::Float32, shape);
  const ValueId mask = graph.input("mask", ElementType::Float32, {Dim::named("tokens")});
  std::uint64_t seed = 0;
  const auto linear = [&](ValueId input) {
    return graph.add("MatMul", {input, graph.weight("w", randomFloats(++seed, {4, 4}))});
  };
  const auto norm = [&](ValueId input) {
    return graph.add("LayerNormalization", {input, graph.weight("scale", randomFloats(++seed, {4}))});
  };
  for (int layer = 0; layer < layers; ++layer) {
    graph.setScope(fmt::format("/encoder/layer.{}/attention", layer));
    const ValueId normed = norm(x);
    const ValueId query = graph.add("Tanh", {linear(normed)});
    const ValueId key = graph.add("Tanh", {graph.add("Transpose", {linear(normed)})});
    const ValueId scores =
        graph.add("Softmax", {graph.add("Sub", {graph.add("MatMul", {query, key}), mask})});
    x = graph.add("Max", {x, graph.add("MatMul", {scores, linear(normed)})});
    graph.setScope(fmt::format("/encoder/layer.{}/mlp", layer));
    const ValueId inner = graph.add("Identity", {norm(x)});
    const ValueId gate = graph.add("Sigmoid", {linear(inner)});
    x = graph.add("Max", {x, linear(graph.add("Mul", {gate, linear(inner)}))});
  }
  graph.output(x, "y", {ElementType::Float32, shape});
  return model;
}

}  // namespace gw::testing
