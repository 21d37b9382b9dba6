#include "core/train/words/word_vectors.h"

#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/builder.h"
#include "core/kernels/kernels.h"
#include "core/onnx/model_file.h"
#include "core/train/network/model_making.h"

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
  Model model = emptyModel("word_vectors", 17);
  Editor editor(model);
  Builder net(editor);
  const Dim count = Dim::named("words");
  const ValueId indices = net.input("indices", ElementType::Int64, {count});
  net.output(net.add("Gather", {net.weight("table", vectors), indices}), "vectors",
             {ElementType::Float32, Dims{count, vectors.shape()[1]}});

  setNames(model, "words", words);
  return model;
}

// The words are lines of one text, since NumPy would pad each to the length of the longest.
NamedTensors WordVectors::asArrays() const {
  const std::string lines = join(words, "\n") + '\n';
  return {{"words", Tensor::copyOf(ElementType::UInt8, {std::ssize(lines)}, lines)}, {"vectors", vectors}};
}

WordVectors WordVectors::fromArrays(NamedTensors arrays) {
  WordVectors read{.vectors = arrays["vectors"]};
  std::istringstream lines{std::string(arrays["words"].bytes())};
  for (std::string word; std::getline(lines, word);) read.words.push_back(word);
  if (read.vectors.type() != ElementType::Float32 || read.vectors.rank() != 2 || read.vectors.count() == 0 ||
      read.vectors.shape().front() != std::ssize(read.words))
    fail("its file does not hold a vector for each word");
  return read;
}

std::string WordVectors::save(const std::filesystem::path& path) const {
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
  return {};
}

}  // namespace gw
