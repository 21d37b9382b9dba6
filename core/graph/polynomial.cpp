#include "core/graph/polynomial.h"

#include <algorithm>
#include <iterator>

#include "core/base/checked_math.h"
#include "core/base/text.h"

namespace gw {
namespace {

const std::string& textOf(const std::shared_ptr<const Atom>& atom) {
  return atom->text;
}

bool haveSameAtoms(const Term& a, const Term& b) {
  return std::ranges::equal(a.atoms, b.atoms, {}, textOf, textOf);
}

bool comesBefore(const Term& a, const Term& b) {
  if (a.atoms.size() != b.atoms.size()) return a.atoms.size() > b.atoms.size();
  return std::ranges::lexicographical_compare(a.atoms, b.atoms, {}, textOf, textOf);
}

Polynomial collected(std::vector<Term> terms) {
  std::ranges::sort(terms, comesBefore);
  Polynomial sum;
  for (Term& term : terms) {
    if (!sum.terms.empty() && haveSameAtoms(sum.terms.back(), term)) {
      sum.terms.back().coefficient = checkedAdd(sum.terms.back().coefficient, term.coefficient);
    } else {
      sum.terms.push_back(std::move(term));
    }
  }
  std::erase_if(sum.terms, [](const Term& term) { return term.coefficient == 0; });
  return sum;
}

std::string describe(const Term& term) {
  std::string coefficient = std::to_string(term.coefficient);
  if (term.atoms.empty()) return coefficient;
  const bool alone = term.atoms.size() == 1 && term.coefficient == 1;
  std::string factors = join(term.atoms, "*", [&](const std::shared_ptr<const Atom>& atom) {
    return atom->kind == Atom::Kind::Quotient && !alone ? fmt::format("({})", atom->text) : atom->text;
  });
  if (term.coefficient == 1) return factors;
  return term.coefficient == -1 ? fmt::format("-{}", factors) : fmt::format("{}*{}", coefficient, factors);
}

}  // namespace

Polynomial Polynomial::of(std::int64_t number) {
  return collected({{number, {}}});
}

Polynomial Polynomial::of(Atom atom) {
  return {{Term{1, {std::make_shared<const Atom>(std::move(atom))}}}};
}

std::optional<std::int64_t> Polynomial::number() const {
  if (terms.empty()) return 0;
  if (terms.front().atoms.empty()) return terms.front().coefficient;
  return std::nullopt;
}

const Atom* Polynomial::soleAtom() const {
  const bool sole = terms.size() == 1 && terms[0].coefficient == 1 && terms[0].atoms.size() == 1;
  return sole ? terms[0].atoms[0].get() : nullptr;
}

bool Polynomial::hasOnlyNonNegativeTerms() const {
  return std::ranges::all_of(terms, [](const Term& term) {
    return term.coefficient > 0 && std::ranges::all_of(term.atoms, &Atom::nonNegative);
  });
}

std::optional<Polynomial> Polynomial::dividedExactlyBy(const Term& divisor) const {
  if (divisor.coefficient <= 0) return std::nullopt;
  std::vector<Term> quotient;
  for (const Term& term : terms) {
    if (term.coefficient % divisor.coefficient != 0 ||
        !std::ranges::includes(term.atoms, divisor.atoms, {}, textOf, textOf)) {
      return std::nullopt;
    }
    Term& part = quotient.emplace_back(Term{term.coefficient / divisor.coefficient, {}});
    std::ranges::set_difference(term.atoms, divisor.atoms, std::back_inserter(part.atoms), {}, textOf,
                                textOf);
  }
  return collected(std::move(quotient));
}

std::string Polynomial::toString() const {
  std::string text;
  for (const Term& term : terms) {
    if (!text.empty() && term.coefficient > 0) text += '+';
    text += describe(term);
  }
  return text;
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  std::vector<Term> all = terms;
  all.insert(all.end(), other.terms.begin(), other.terms.end());
  return collected(std::move(all));
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  std::vector<Term> all;
  for (const Term& a : terms) {
    for (const Term& b : other.terms) {
      Term& term = all.emplace_back(Term{checkedMultiply(a.coefficient, b.coefficient), {}});
      std::ranges::merge(a.atoms, b.atoms, std::back_inserter(term.atoms), {}, textOf, textOf);
    }
  }
  return collected(std::move(all));
}

bool Polynomial::operator==(const Polynomial& other) const {
  return std::ranges::equal(terms, other.terms, [](const Term& a, const Term& b) {
    return a.coefficient == b.coefficient && haveSameAtoms(a, b);
  });
}

}  // namespace gw
