#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/progress.h"

namespace gw {

struct CorpusOptions {
  /// Rarer words are left out.
  std::int64_t leastCount = 5;
  /// Otherwise ASCII letters become lower case, and ASCII punctuation is trimmed from both ends of a word.
  bool keepsSpelling = false;

  bool operator==(const CorpusOptions&) const = default;
};

/// A text as numbers. Words are divided by white space, and each line is a sentence.
struct Corpus {
  static constexpr std::int32_t kEndOfSentence = -1;
  static constexpr std::int64_t kMaxBytes = std::int64_t{2} << 30U;

  /// The most frequent first.
  std::vector<std::string> words;
  std::vector<std::int64_t> counts;
  /// Indices into the words.
  std::vector<std::int32_t> tokens;
};

/// Throws unless it is UTF-8 with at least two words that are frequent enough.
Corpus parseCorpus(std::string_view text, const CorpusOptions& options = {}, const Progress& progress = {});
/// Errors name the file.
Corpus loadCorpus(const std::filesystem::path& path, const CorpusOptions& options = {},
                  const Progress& progress = {});

}  // namespace gw
