#include "core/data/corpus.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"

namespace gw {
namespace {

/// The bytes of the white space that the text starts with, if it does.
std::size_t spaceAtStartOf(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0xC2) return first <= ' ' ? 1 : 0;
  for (const std::string_view space : {"\u00A0", "\u2009", "\u202F", "\u3000"}) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

bool isPunctuation(char c) {
  return (c > ' ' && c < '0') || (c > '9' && c < 'A') || (c > 'Z' && c < 'a') || (c > 'z' && c <= '~');
}

std::string plainSpellingOf(std::string_view word) {
  while (!word.empty() && isPunctuation(word.front())) word.remove_prefix(1);
  while (!word.empty() && isPunctuation(word.back())) word.remove_suffix(1);
  return lowerCase(word);
}

Corpus withAllWords(std::string_view text, bool keepsSpelling, const Progress& progress) {
  Corpus corpus;
  std::unordered_map<std::string, std::int32_t> indices;
  while (!text.empty()) {
    progress.throwIfCancelled();
    if (const std::size_t space = spaceAtStartOf(text); space > 0) {
      if (text.front() == '\n' || text.front() == '\r') corpus.tokens.push_back(Corpus::kEndOfSentence);
      text.remove_prefix(space);
      continue;
    }
    std::size_t length = 1;
    while (length < text.size() && spaceAtStartOf(text.substr(length)) == 0) ++length;
    std::string word =
        keepsSpelling ? std::string(text.substr(0, length)) : plainSpellingOf(text.substr(0, length));
    text.remove_prefix(length);
    if (word.empty()) continue;
    const auto [entry, isNew] =
        indices.try_emplace(std::move(word), static_cast<std::int32_t>(indices.size()));
    if (isNew) {
      corpus.words.push_back(entry->first);
      corpus.counts.push_back(0);
    }
    ++corpus.counts[entry->second];
    corpus.tokens.push_back(entry->second);
  }
  return corpus;
}

[[noreturn]] void failOnEncoding() {
  fail("it is not UTF-8 text; save it as UTF-8");
}

}  // namespace

Corpus parseCorpus(std::string_view text, const CorpusOptions& options, const Progress& progress) {
  requireDownloaded(text);
  if (std::ssize(text) >= Corpus::kMaxBytes)
    fail("it is larger than {}, the limit", formatBytes(Corpus::kMaxBytes));
  if (text.find('\0') != std::string_view::npos) failOnEncoding();
  const Corpus all = withAllWords(withoutByteOrderMark(text), options.keepsSpelling, progress);
  std::vector<std::int32_t> order(all.words.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::int32_t word) { return all.counts[word] < options.leastCount; });
  std::ranges::stable_sort(order, std::greater<>(), [&](std::int32_t word) { return all.counts[word]; });
  if (order.size() < 2)
    fail("fewer than two of its words occur at least {}", formatCount(options.leastCount, "time"));
  Corpus corpus;
  std::vector<std::int32_t> indices(all.words.size(), -1);
  for (const std::int32_t word : order) {
    indices[word] = static_cast<std::int32_t>(corpus.words.size());
    corpus.words.push_back(all.words[word]);
    corpus.counts.push_back(all.counts[word]);
  }
  try {
    nlohmann::json(corpus.words).dump();
  } catch (const nlohmann::json::type_error&) {
    failOnEncoding();
  }
  for (const std::int32_t token : all.tokens) {
    if (token >= 0 && indices[token] >= 0) corpus.tokens.push_back(indices[token]);
    if (token < 0 && !corpus.tokens.empty() && corpus.tokens.back() >= 0) corpus.tokens.push_back(token);
  }
  if (corpus.tokens.back() < 0) corpus.tokens.pop_back();
  if (std::ranges::adjacent_find(corpus.tokens, [](std::int32_t a, std::int32_t b) {
        return a >= 0 && b >= 0;
      }) == corpus.tokens.end())
    fail("none of its lines holds two words, so no word has a context");
  return corpus;
}

Corpus loadCorpus(const std::filesystem::path& path, const CorpusOptions& options, const Progress& progress) {
  return explainFailure([&] { return path.string(); },
                        [&] { return parseCorpus(MappedFile(path).bytes(), options, progress); });
}

}  // namespace gw
