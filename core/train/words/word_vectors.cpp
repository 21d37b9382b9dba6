#include "core/train/words/word_vectors.h"

#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/data/data_use.h"
#include "core/graph/builder.h"
#include "core/kernels/kernels.h"
#include "core/onnx/model_file.h"

namespace gw {

namespace {

/// Of length one, or zero.
std::vector<float> directionOf(std::span<const float> vector) {
  const float length = std::sqrt(kernels::gwDot(vector.data(), vector.data(), std::ssize(vector)));
  std::vector<float> direction(vector.size());
  if (length > 0)
    kernels::gwScaleAndShift(vector.data(), 1 / length, 0, direction.data(), std::ssize(vector));
  return direction;
}

float dotOf(std::span<const float> a, std::span<const float> b) {
  return kernels::gwDot(a.data(), b.data(), std::ssize(a));
}

void addTimes(std::vector<float>& sum, std::span<const float> vector, float factor) {
  kernels::gwCombine(sum.data(), 1, vector.data(), factor, 0, sum.data(), std::ssize(sum));
}

std::span<const float> wordRow(const Tensor& vectors, std::int64_t index) {
  return vectors.values<float>().subspan(index * vectors.shape()[1], vectors.shape()[1]);
}

}  // namespace

std::optional<std::int64_t> WordVectors::indexOf(std::string_view word) const {
  auto found = std::ranges::find(words, word);
  if (found == words.end()) found = std::ranges::find(words, lowerCase(word));
  return found == words.end() ? std::nullopt : std::optional(found - words.begin());
}

std::vector<WordVectors::Term> WordVectors::termsOf(std::string_view query) {
  if (const std::vector<std::string_view> parts = splitText(query, ':'); parts.size() == 3)
    return {{std::string(parts[0]), true}, {std::string(parts[1])}, {std::string(parts[2])}};
  std::vector<Term> terms;
  bool isSubtracted = false;
  for (const std::string_view part : splitText(query, ' ')) {
    const bool isMinus = part == "-" || part == "−";
    if (!isMinus && part != "+") terms.push_back({std::string(part), isSubtracted});
    isSubtracted = isMinus;
  }
  return terms;
}

std::vector<std::array<double, 2>> WordVectors::mapOf(const Ints& indices) const {
  constexpr int kRounds = 60;
  std::vector<std::vector<float>> rows;
  std::vector<float> sum(vectors.shape()[1]);
  for (const std::int64_t index : indices)
    addTimes(sum, rows.emplace_back(directionOf(wordRow(vectors, index))), 1);
  for (std::vector<float>& row : rows) addTimes(row, sum, -1 / static_cast<float>(rows.size()));
  std::vector<std::array<double, 2>> places(rows.size());
  Random random(0);
  // Power iteration finds one principal axis, which is then taken out of the rows.
  for (std::size_t component = 0; component < 2; ++component) {
    std::vector<float> axis(sum.size());
    for (float& number : axis) number = static_cast<float>(random.normal());
    for (int round = 0; round < kRounds; ++round) {
      std::ranges::fill(sum, 0.0F);
      for (const std::vector<float>& row : rows) addTimes(sum, row, dotOf(row, axis));
      axis = directionOf(sum);
    }
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const float along = dotOf(rows[index], axis);
      places[index].at(component) = along;
      addTimes(rows[index], axis, -along);
    }
  }
  return places;
}

std::optional<std::vector<WordVectors::Neighbour>> WordVectors::nearestTo(std::string_view query,
                                                                          std::size_t count) const {
  std::vector<float> sum(vectors.shape()[1]);
  Ints own;
  for (const Term& term : termsOf(query)) {
    const std::optional<std::int64_t> index = indexOf(term.word);
    if (!index) return std::nullopt;
    addTimes(sum, directionOf(wordRow(vectors, own.emplace_back(*index))), term.isSubtracted ? -1 : 1);
  }
  if (own.empty()) return std::nullopt;
  std::vector<std::pair<double, std::int64_t>> others;
  for (std::int64_t other = 0; other < std::ssize(words); ++other) {
    const std::span<const float> row = wordRow(vectors, other);
    const double cosine = dotOf(sum, row) / std::sqrt(double{dotOf(sum, sum)} * dotOf(row, row));
    if (std::isfinite(cosine) && std::ranges::count(own, other) == 0) others.emplace_back(-cosine, other);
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
