#pragma once

#include <filesystem>

#include "core/graph/model.h"
#include "core/tensor/npz.h"

namespace gw {

struct WordVectors {
  struct Neighbour {
    std::string word;
    /// The cosine between the two vectors.
    double similarity;
  };

  std::vector<std::string> words;
  /// Words × width
  Tensor vectors;

  /// The nearest first. A word that is not there as it is typed is tried in lower case; nothing if that fails
  /// too.
  std::optional<std::vector<Neighbour>> nearestTo(const std::string& word, std::size_t count) const;

  /// Looks up the vectors of word indices. The words are in its metadata, as a JSON list under "words".
  Model asModel() const;

  /// As a project keeps them. Reading throws if the arrays are anything else.
  NamedTensors asArrays() const;
  static WordVectors fromArrays(NamedTensors arrays);

  /// That model if the name ends in .onnx, and otherwise word2vec's text format.
  std::string save(const std::filesystem::path& path) const;
};

}  // namespace gw
