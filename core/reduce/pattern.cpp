#include "core/reduce/pattern.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <stdexcept>

#include "core/base/text.h"
#include "core/reduce/rewriter.h"
#include "core/tensor/convert.h"

namespace gw {

struct Pattern::Term {
  enum class Kind : std::uint8_t { Any, Constant, Number, Operator, Either };

  Kind kind = Kind::Any;
  std::string name;
  double number = 0;
  const OperatorClass* operatorClass = nullptr;
  /// An operator's inputs, or the alternatives.
  std::vector<Term> parts;
};

namespace {

using Kind = Pattern::Term::Kind;

class PatternParser {
 public:
  explicit PatternParser(std::string_view text) : whole_(text), rest_(text) {}

  Pattern::Term parse() {
    Pattern::Term root = alternatives();
    require(trimmed(rest_).empty());
    return root;
  }

 private:
  void require(bool holds) const {
    if (!holds) throw std::logic_error(fmt::format("the pattern '{}' is wrong before '{}'", whole_, rest_));
  }

  bool skip(char sign) {
    rest_ = trimmed(rest_);
    const bool found = rest_.starts_with(sign);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  std::string word() {
    rest_ = trimmed(rest_);
    const std::string_view found = rest_.substr(0, rest_.find_first_of("(),|=# "));
    require(!found.empty());
    rest_.remove_prefix(found.size());
    return std::string(found);
  }

  Pattern::Term alternatives() {
    Pattern::Term either{.kind = Kind::Either};
    do {
      either.parts.push_back(term());
    } while (skip('|'));
    if (either.parts.size() == 1) return std::move(either.parts.front());
    return either;
  }

  Pattern::Term term() {
    if (skip('#')) return {.kind = Kind::Constant, .name = word()};
    if (skip('(')) {
      Pattern::Term group = alternatives();
      require(skip(')'));
      return group;
    }
    const std::string first = word();
    if (skip('=')) return {.kind = Kind::Either, .name = first, .parts = {term()}};
    if (std::isalpha(static_cast<unsigned char>(first[0])) == 0 && first[0] != '_') {
      const std::optional<double> number = parseNumber(first);
      require(number.has_value());
      return {.kind = Kind::Number, .number = *number};
    }
    if (!skip('(')) return {.name = first};
    Pattern::Term call{.kind = Kind::Operator,
                       .operatorClass = OperatorRegistry::standard().classNamed(first)};
    require(call.operatorClass != nullptr);
    do {
      call.parts.push_back(alternatives());
    } while (skip(','));
    require(skip(')'));
    return call;
  }

  std::string_view whole_;
  std::string_view rest_;
};

/// A number such as 0.5 must be exact. One such as the root of two may be written with six digits.
bool standsFor(const Tensor& tensor, double number) {
  const double stored = toScalar(tensor);
  if (stored == number) return true;
  if (!isFloating(tensor.type()) || static_cast<float>(number) == number) return false;
  if (bitsOf(tensor.type()) < 32) return stored == toScalar(convert(Tensor::scalar(number), tensor.type()));
  return std::abs(stored - number) <= 1e-6 * std::abs(number);
}

void collectRoots(const Pattern::Term& term, std::vector<std::string>& names) {
  if (term.kind == Kind::Operator) {
    if (std::ranges::count(names, term.operatorClass->name) == 0)
      names.emplace_back(term.operatorClass->name);
    return;
  }
  for (const Pattern::Term& part : term.parts) collectRoots(part, names);
}

}  // namespace

/// Backtracks over a stack of goals. Its depth is that of the pattern, not of the graph.
class PatternSearch {
 public:
  PatternSearch(const Rewriter& graph, NodeId root, const std::function<bool(const Match&)>& accept)
      : graph_(graph), root_(graph.node(root)), accept_(accept), match_(graph) {}

  void run(const Pattern::Term& term) {
    if (root_.output(0)) pursue({&term, root_.output(0), nullptr, nullptr});
  }

 private:
  struct Goal {
    const Pattern::Term* term;
    ValueId value;
    const Node* reader;
    const Goal* next;
  };

  bool proceed(const Goal* goal) { return goal ? pursue(*goal) : accept_(match_); }

  bool pursue(const Goal& goal) {
    const std::string& name = goal.term->name;
    if (!goal.value) return false;
    if (name.empty()) return fit(goal);
    if (const ValueId bound = match_[name]) return bound == goal.value && fit(goal);
    match_.values_.emplace_back(name, goal.value);
    const bool accepted = fit(goal);
    match_.values_.pop_back();
    return accepted;
  }

  bool fit(const Goal& goal) {
    switch (goal.term->kind) {
      case Kind::Any:
        return proceed(goal.next);
      case Kind::Constant:
        return graph_.constant(goal.value) && proceed(goal.next);
      case Kind::Number:
        return isNumber(goal) && proceed(goal.next);
      case Kind::Operator:
        return fitOperator(goal);
      case Kind::Either:
        break;
    }
    return std::ranges::any_of(goal.term->parts, [&](const Pattern::Term& part) {
      return pursue({&part, goal.value, goal.reader, goal.next});
    });
  }

  bool isNumber(const Goal& goal) const {
    const Tensor* tensor = graph_.constant(goal.value);
    if (!tensor || tensor->count() != 1 || !isNumeric(tensor->type())) return false;
    const auto hasItsAxes = [&](ValueId other) {
      return other && other != goal.value && graph_.rankOf(other).value_or(0) >= tensor->rank();
    };
    return std::ranges::any_of(goal.reader->inputs, hasItsAxes) && standsFor(*tensor, goal.term->number);
  }

  bool fitOperator(const Goal& goal) {
    const NodeId id = graph_.producer(goal.value, *goal.term->operatorClass);
    if (!id) return false;
    const Node& node = graph_.node(id);
    if (node.graph != root_.graph || node.output(0) != goal.value) return false;
    match_.nodes_.push_back(id);
    const auto inputs = std::ssize(goal.term->parts);
    const bool accepted =
        fitInputs(goal, node, inputs, false, goal.next) ||
        (graph_.operatorOf(id).isA(classes::kCommutative) && fitInputs(goal, node, inputs, true, goal.next));
    match_.nodes_.pop_back();
    return accepted;
  }

  /// Links the first `count` inputs in front of `next`.
  bool fitInputs(const Goal& goal, const Node& node, std::ptrdiff_t count, bool swapped, const Goal* next) {
    if (count == 0) return proceed(next);
    const Goal last{&goal.term->parts[count - 1], node.input(swapped ? 2 - count : count - 1), &node, next};
    return fitInputs(goal, node, count - 1, swapped, &last);
  }

  const Rewriter& graph_;
  const Node& root_;
  const std::function<bool(const Match&)>& accept_;
  Match match_;
};

ValueId Match::operator[](std::string_view name) const {
  for (const auto& [boundName, value] : values_) {
    if (boundName == name) return value;
  }
  return {};
}

NodeId Match::node(std::string_view name) const {
  const ValueId value = (*this)[name];
  return value ? graph_.value(value).producer : NodeId();
}

const Tensor& Match::constant(std::string_view name) const {
  const Tensor* tensor = graph_.constant((*this)[name]);
  if (!tensor) throw std::logic_error(fmt::format("the pattern has no constant '{}'", name));
  return *tensor;
}

bool Match::isSelfContained() const {
  const auto staysInside = [&](ValueId id) { return !id || graph_.isReadOnlyBy(id, nodes_); };
  return std::all_of(nodes_.begin() + 1, nodes_.end(),
                     [&](NodeId id) { return std::ranges::all_of(graph_.node(id).outputs, staysInside); });
}

Pattern::Pattern(std::string_view text) : root_(std::make_shared<const Term>(PatternParser(text).parse())) {}

std::vector<std::string> Pattern::rootClasses() const {
  std::vector<std::string> names;
  collectRoots(*root_, names);
  return names;
}

void Pattern::search(const Rewriter& graph, NodeId root,
                     const std::function<bool(const Match&)>& accept) const {
  PatternSearch(graph, root, accept).run(*root_);
}

}  // namespace gw
