#include "core/train/words/word_vectors.h"

#include <cmath>

#include <fmt/format.h>

#include "core/base/atomic_file.h"
#include "core/base/text.h"
#include "core/graph/graph_builder.h"
#include "core/kernels/kernels.h"
#include "core/onnx/model_file.h"
#include "core/train/model_making.h"

namespace gw {

std::optional<std::vector<WordVectors::Neighbour>> WordVectors::nearestTo(const std::string& word,
                                                                          std::size_t count) const {
  auto found = std::ranges::find(words, word);
  if (found == words.end()) found = std::ranges::find(words, lowerCase(word));
  if (found == words.end()) return std::nullopt;
  const std::int64_t own = found - words.begin();
  const auto dot = [this, width = vectors.shape()[1]](std::int64_t a, std::int64_t b) {
    return double{kernels::gwDot(vectors.values<float>().data() + a * width,
                                 vectors.values<float>().data() + b * width, width)};
  };
  std::vector<std::pair<double, std::int64_t>> others;
  for (std::int64_t other = 0; other < std::ssize(words); ++other) {
    const double cosine = dot(own, other) / std::sqrt(dot(own, own) * dot(other, other));
    if (other != own && std::isfinite(cosine)) others.emplace_back(-cosine, other);
  }
  const std::span nearest = std::span(others).first(std::min(count, others.size()));
  std::ranges::partial_sort(others, others.begin() + std::ssize(nearest));
  std::vector<Neighbour> neighbours;
  for (const auto& [negated, other] : nearest) neighbours.push_back({words[other], -negated});
  return neighbours;
}

Model WordVectors::asModel() const {
  GraphBuilder net("word_vectors", 17);
  const Dim count = Dim::named("words");
  const ValueId indices = net.input("indices", ElementType::Int64, {count});
  net.output(net.add("Gather", {net.weight("table", vectors), indices}), "vectors",
             {ElementType::Float32, Dims{count, vectors.shape()[1]}});
  Model model = net.model();
  setNames(model, "words", words);
  return model;
}

void WordVectors::save(const std::filesystem::path& path) const {
  if (lowerCase(path.extension().string()) == ".onnx") return saveModel(asModel(), path);
  const std::size_t width = vectors.shape()[1];
  AtomicFile file(path);
  std::string text = fmt::format("{} {}\n", words.size(), width);
  for (std::size_t index = 0; index < words.size(); ++index) {
    fmt::format_to(std::back_inserter(text), "{} {}\n", words[index],
                   fmt::join(vectors.values<float>().subspan(index * width, width), " "));
    if (text.size() > 1U << 20U) file.write(std::exchange(text, {}));
  }
  file.write(text);
  file.commit();
}

}  // namespace gw
