#include <map>
#include <re2/re2.h>
#include <set>

#include "core/base/text.h"
#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/ml/ml_attributes.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

void concatStrings(Execution& op) {
  const auto spread = [&](int input) {
    return toVector<std::string>(Compose(op)("Expand", {op.input(input), Tensor::list(op.outputShape())}));
  };
  std::vector<std::string> texts = spread(0);
  std::ranges::transform(texts, spread(1), texts.begin(), std::plus<>());
  op.setOutput(0, Tensor::of(op.outputShape(), texts));
}

Step matchFully(const Preparation& node) {
  const auto pattern = std::make_shared<const RE2>(node.text("pattern"), RE2::Quiet);
  if (!pattern->ok()) fail("its pattern is invalid: {}", pattern->error());
  return [=](Execution& op) {
    std::ranges::transform(op.input(0).values<std::string>(), op.output().writable<bool>().begin(),
                           [&](const std::string& text) { return RE2::FullMatch(text, *pattern); });
  };
}

void inferStringSplit(Inference& op) {
  op.set(1, {ElementType::Int64, op.facts(0).shape});
  if (!op.shape(0)) return;
  Dims shape = *op.shape(0);
  shape.emplace_back();
  op.setShape(0, std::move(shape));
}

/// Without a delimiter, runs of spaces divide the parts, and those at the ends count for nothing.
std::vector<std::string> partsOf(std::string_view text, const std::string& delimiter, std::int64_t mostCuts) {
  std::vector<std::string> parts;
  for (bool hasMore = !text.empty(); hasMore;) {
    if (delimiter.empty()) text = trimmed(text);
    if (delimiter.empty() && text.empty()) break;
    const std::size_t end = std::ssize(parts) < mostCuts ? text.find(delimiter.empty() ? " " : delimiter)
                                                         : std::string_view::npos;
    parts.emplace_back(text.substr(0, end));
    hasMore = end != std::string_view::npos;
    if (hasMore) text.remove_prefix(end + delimiter.size());
  }
  return parts;
}

Step splitStrings(const Preparation& node) {
  return [delimiter = node.text("delimiter"),
          mostCuts = node.valueOr<std::int64_t>("maxsplit", INT64_MAX)](Execution& op) {
    std::vector<std::vector<std::string>> rows;
    Ints counts;
    for (const std::string& text : op.input(0).values<std::string>())
      counts.push_back(std::ssize(rows.emplace_back(partsOf(text, delimiter, mostCuts))));
    Shape shape = op.input(0).shape();
    op.setOutput(1, Tensor::of(shape, counts));
    shape.push_back(counts.empty() ? 0 : std::ranges::max(counts));
    const Tensor parts = Tensor::allocate(ElementType::String, shape);
    for (std::int64_t row = 0; row < std::ssize(rows); ++row)
      std::ranges::move(rows[row], parts.writable<std::string>().begin() + row * shape.back());
    op.setOutput(0, parts);
  };
}

std::string inCase(std::string text, bool isUpper) {
  for (char& letter : text) {
    if (static_cast<unsigned char>(letter) > 0x7F)
      failUnsupported("changing the case of letters beyond ASCII is not supported");
    letter = static_cast<char>(isUpper ? std::toupper(letter) : std::tolower(letter));
  }
  return text;
}

Step normalizeStrings(const Preparation& node) {
  const auto keyOf = [keepsCase = node.flag("is_case_sensitive")](const std::string& text) {
    return keepsCase ? text : inCase(text, false);
  };
  std::set<std::string> stopWords;
  for (const std::string& word : node.valueOr("stopwords", std::vector<std::string>()))
    stopWords.insert(keyOf(word));
  return [=, change = node.text("case_change_action")](Execution& op) {
    std::vector<std::string> kept;
    for (const std::string& text : op.input(0).values<std::string>()) {
      if (stopWords.empty() || !stopWords.contains(keyOf(text)))
        kept.push_back(change == "NONE" ? text : inCase(text, change == "UPPER"));
    }
    if (kept.empty()) kept.emplace_back();
    op.setOutput(
        0, Tensor::of(op.input(0).rank() == 2 ? Shape{1, std::ssize(kept)} : Shape{std::ssize(kept)}, kept));
  };
}

void inferTfIdf(Inference& op) {
  const Ints& columns = op.required<Ints>("ngram_indexes");
  if (columns.empty() || std::ranges::min(columns) < 0) fail("ngram_indexes is empty or negative");
  op.setType(0, ElementType::Float32);
  if (!op.shapeOfRank(0, 1, 2)) return;
  Dims shape = *op.shape(0);
  shape.back() = Dim(std::ranges::max(columns)) + 1;
  op.setShape(0, std::move(shape));
}

using Gram = std::vector<std::string>;

/// The pool lists the grams of one token, then those of two, and so on.
std::map<Gram, std::int64_t> columnsOfGrams(const Attributes& node) {
  const Gram pool = toVector<std::string>(asText(listAmong(node.node(), {"pool_int64s", "pool_strings"})));
  Ints starts = node.required<Ints>("ngram_counts");
  starts.push_back(std::ssize(pool));
  if (starts.front() < 0 || !std::ranges::is_sorted(starts)) fail("ngram_counts does not fit the pool");
  const Ints& indices = node.required<Ints>("ngram_indexes");
  std::map<Gram, std::int64_t> columns;
  auto next = indices.begin();
  for (std::int64_t length = 1; length < std::ssize(starts); ++length) {
    for (std::int64_t at = starts[length - 1]; at + length <= starts[length] && next != indices.end();
         at += length)
      columns[{pool.begin() + at, pool.begin() + at + length}] = *next++;
  }
  return columns;
}

Step tfIdf(const Preparation& node) {
  const std::int64_t length = node.sizes(0).back();
  const std::int64_t shortest = node.integer("min_gram_length");
  const std::int64_t longest = node.integer("max_gram_length");
  const std::int64_t mostSkips = std::min(node.integer("max_skip_count"), length);
  return [=, columns = columnsOfGrams(node), mode = node.text("mode"),
          weights = node.valueOr("weights", std::vector{1.0F})](Execution& op) {
    const Compose compose(op);
    const Gram tokens = toVector<std::string>(asText(op.input(0)));
    Tensor counts = zeros(ElementType::Float32, op.outputShape());
    for (std::int64_t first = 0; first < std::ssize(tokens); ++first) {
      for (std::int64_t stride = 1; stride <= mostSkips + 1; ++stride) {
        Gram gram;
        for (std::int64_t at = first; at / length == first / length && std::ssize(gram) < longest;
             at += stride) {
          gram.push_back(tokens[at]);
          // A single token skips nothing, so it counts once.
          if (std::ssize(gram) >= shortest && (stride == 1 || gram.size() > 1) && columns.contains(gram))
            ++counts.writable<float>()[first / length * counts.shape().back() + columns.at(gram)];
        }
      }
    }
    if (mode == "IDF") counts = compose("Sign", {counts});
    compose.finish(0, mode == "TF" ? counts : compose("Mul", {counts, Tensor::list(weights)}));
  };
}

}  // namespace

void addStrings(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&classes::kOperator}, .inputs = "x"}};
  family.add("StringConcat", {20},
             {.inputs = "a b", .shapeRule = broadcastOfInputs, .kernel = concatStrings});
  family.add("RegexFullMatch", {20},
             {.attributes = "pattern: string?",
              .shapeRule = withType(ElementType::Bool, sameShapeAsInput),
              .kernel = matchFully});
  family.add("StringSplit", {20},
             {.attributes = "delimiter: string?, maxsplit: int?",
              .shapeRule = inferStringSplit,
              .kernel = splitStrings});
  family.add("StringNormalizer", {10},
             {.attributes =
                  "case_change_action = 'NONE', is_case_sensitive = 0, locale: string?, stopwords: strings?",
              .shapeRule = [](Inference& op) { op.setType(0, ElementType::String); },
              .kernel = normalizeStrings});
  family.add(
      "TfIdfVectorizer", {9},
      {.attributes = "max_gram_length max_skip_count min_gram_length: int, mode: string, ngram_counts "
                     "ngram_indexes: ints, pool_int64s: ints?, pool_strings: strings?, weights: floats?",
       .shapeRule = inferTfIdf,
       .kernel = tfIdf});
}

}  // namespace gw
