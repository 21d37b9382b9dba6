#pragma once

#include <array>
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

  /// A word that is not there as it is typed is tried in lower case; nothing if that fails too.
  std::optional<std::int64_t> indexOf(std::string_view word) const;

  struct Term {
    std::string word;
    bool isSubtracted = false;
  };
  /// A word, "king - man + woman", or the same as "man : king :: woman".
  static std::vector<Term> termsOf(std::string_view query);
  /// The nearest to the sum of the terms' directions first, without the terms. Nothing unless all are words.
  std::optional<std::vector<Neighbour>> nearestTo(std::string_view query, std::size_t count) const;

  /// The directions of those words, along the two axes on which they differ the most.
  std::vector<std::array<double, 2>> mapOf(const Ints& indices) const;

  /// Looks up the vectors of word indices. The words are in its metadata, as a JSON list under "words".
  Model asModel() const;

  /// As a project keeps them. Reading throws if the arrays are anything else.
  NamedTensors asArrays() const;
  static WordVectors fromArrays(NamedTensors arrays);

  /// That model if the name ends in .onnx, and otherwise word2vec's text format.
  std::string save(const std::filesystem::path& path) const;
};

}  // namespace gw
