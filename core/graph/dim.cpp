#include "core/graph/dim.h"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "core/base/checked_math.h"
#include "core/base/text.h"
#include "core/graph/polynomial.h"

namespace gw {
namespace {

// Expressions can double at every node of a graph. Past these bounds they become unknown.
constexpr std::size_t kMaxTerms = 12;
constexpr std::size_t kMaxFactors = 8;
constexpr std::size_t kMaxAtomLength = 160;

bool isTooLarge(const Polynomial& polynomial) {
  const auto isLong = [](const auto& atom) { return atom->text.size() > kMaxAtomLength; };
  return polynomial.terms.size() > kMaxTerms || std::ranges::any_of(polynomial.terms, [&](const Term& term) {
           return term.atoms.size() > kMaxFactors || std::ranges::any_of(term.atoms, isLong);
         });
}

bool isPlainWord(const std::string& text) {
  return std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

std::string asOperand(const Dim& dim) {
  const std::string text = dim.toString();
  return isPlainWord(text) ? text : fmt::format("({})", text);
}

std::string nameOfAtom(const Atom& atom) {
  return atom.text.starts_with('\'') ? atom.text.substr(1, atom.text.size() - 2) : atom.text;
}

template <class Compute>
Dim unknownOnOverflow(const Compute& compute) {
  try {
    return compute();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

Dim::Dim(Polynomial polynomial) : number_(polynomial.number()) {
  if (!number_ && !isTooLarge(polynomial))
    polynomial_ = std::make_shared<const Polynomial>(std::move(polynomial));
}

Dim Dim::named(const std::string& name) {
  // Quotes keep the name "a+b" apart from the sum of a and b.
  if (name.empty() || name.find('\'') != std::string::npos) return {};
  const bool plain = isPlainWord(name) && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
  return Dim(Polynomial::of(Atom{Atom::Kind::Name, plain ? name : fmt::format("'{}'", name), true, {}, {}}));
}

Dim Dim::namedApart(const std::string& name, const Dim& declared) {
  const Dim own = named(name);
  if (!own.isKnown()) return {};
  Atom atom = *own.polynomial_->soleAtom();
  atom.left = declared;
  return Dim(Polynomial::of(std::move(atom)));
}

Dim Dim::withNames(const std::function<Dim(const Atom&)>& valueOf) const {
  if (!polynomial_) return *this;
  Dim sum = 0;
  for (const Term& term : polynomial_->terms) {
    Dim part = term.coefficient;
    for (const std::shared_ptr<const Atom>& atom : term.atoms) {
      const auto combine = atom->kind == Atom::Kind::Quotient ? floorDiv : minOf;
      part = part * (atom->kind == Atom::Kind::Name
                         ? valueOf(*atom)
                         : combine(atom->left.withNames(valueOf), atom->right.withNames(valueOf)));
    }
    sum = sum + part;
  }
  return sum;
}

Dim Dim::with(const std::map<std::string, Dim>& values) const {
  return withNames([&](const Atom& atom) {
    const auto found = values.find(nameOfAtom(atom));
    return found == values.end() ? Dim(Polynomial::of(atom)) : found->second;
  });
}

Dim Dim::asDeclared() const {
  return withNames(
      [](const Atom& atom) { return atom.left.isKnown() ? atom.left : Dim(Polynomial::of(atom)); });
}

std::optional<std::string> Dim::name() const {
  const Atom* atom = polynomial_ ? polynomial_->soleAtom() : nullptr;
  if (!atom || atom->kind != Atom::Kind::Name) return std::nullopt;
  return nameOfAtom(*atom);
}

std::set<std::string> Dim::names() const {
  std::set<std::string> found;
  if (!polynomial_) return found;
  for (const Term& term : polynomial_->terms) {
    for (const std::shared_ptr<const Atom>& atom : term.atoms) {
      if (atom->kind == Atom::Kind::Name) found.insert(nameOfAtom(*atom));
      if (atom->kind != Atom::Kind::Name) found.merge(atom->left.names());
      found.merge(atom->right.names());
    }
  }
  return found;
}

Polynomial Dim::expanded() const {
  return polynomial_ ? *polynomial_ : Polynomial::of(*number_);
}

bool Dim::isAtLeast(const Dim& other) const {
  if (number_ && other.number_) return *number_ >= *other.number_;
  const Dim gap = *this - other;
  if (!gap.isKnown()) return false;
  if (gap.expanded().hasOnlyNonNegativeTerms()) return true;
  const Atom* atom = other.polynomial_ ? other.polynomial_->soleAtom() : nullptr;
  return atom && atom->kind == Atom::Kind::Minimum && (isAtLeast(atom->left) || isAtLeast(atom->right));
}

bool Dim::operator==(const Dim& other) const {
  if (!polynomial_ || !other.polynomial_)
    return !polynomial_ && !other.polynomial_ && number_ == other.number_;
  return polynomial_ == other.polynomial_ || *polynomial_ == *other.polynomial_;
}

std::string Dim::toString() const {
  if (number_) return std::to_string(*number_);
  return polynomial_ ? polynomial_->toString() : "?";
}

Dim operator+(const Dim& a, const Dim& b) {
  if (!a.isKnown() || !b.isKnown()) return {};
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  return unknownOnOverflow([&] {
    return a.number_ && b.number_ ? Dim(checkedAdd(*a.number_, *b.number_))
                                  : Dim(a.expanded() + b.expanded());
  });
}

Dim operator*(const Dim& a, const Dim& b) {
  if (!a.isKnown() || !b.isKnown()) return {};
  if (a.is(1) || b.is(1)) return a.is(1) ? b : a;
  return unknownOnOverflow([&] {
    return a.number_ && b.number_ ? Dim(checkedMultiply(*a.number_, *b.number_))
                                  : Dim(a.expanded() * b.expanded());
  });
}

Dim floorDiv(const Dim& a, const Dim& divisor) {
  if (!a.isKnown() || !divisor.isKnown() || (divisor.number_ && *divisor.number_ <= 0)) return {};
  if (a.number_ && divisor.number_) return floorDivide(*a.number_, *divisor.number_);
  if (a == divisor) return 1;
  const Polynomial dividend = a.expanded();
  if (const Polynomial by = divisor.expanded(); by.terms.size() == 1) {
    if (std::optional<Polynomial> exact = dividend.dividedExactlyBy(by.terms[0]))
      return Dim(std::move(*exact));
  }
  const auto quotient = [](const Dim& top, const Dim& bottom) {
    return Dim(
        Polynomial::of(Atom{Atom::Kind::Quotient, fmt::format("{}/{}", asOperand(top), asOperand(bottom)),
                            top.isAtLeast(0), top, bottom}));
  };
  if (!divisor.number_) return quotient(a, divisor);

  // The canonical form: whole multiples move out, and what stays inside shares no factor with the divisor.
  const std::int64_t by = *divisor.number_;
  Polynomial whole;
  Polynomial rest;
  std::int64_t common = by;
  for (const Term& term : dividend.terms) {
    const bool splits = term.atoms.empty() || term.coefficient % by == 0;
    const std::int64_t remainder =
        splits ? term.coefficient % by + (term.coefficient % by < 0 ? by : 0) : term.coefficient;
    if (splits) whole = whole + Polynomial{{{floorDivide(term.coefficient, by), term.atoms}}};
    rest = rest + Polynomial{{{remainder, term.atoms}}};
    if (!term.atoms.empty()) common = std::gcd(common, remainder % by);
  }
  if (rest.number()) return Dim(whole);
  for (Term& term : rest.terms) term.coefficient = floorDivide(term.coefficient, common);
  const Dim inside(rest + Polynomial());

  // (x/b + c)/d is (x + b*c)/(b*d), which keeps a stack of strided layers readable.
  if (const Polynomial first{{rest.terms.front()}}; const Atom* inner = first.soleAtom()) {
    const Dim others = inside - Dim(first);
    if (inner->kind == Atom::Kind::Quotient && inner->right.number_ && others.number_) {
      return Dim(whole) + floorDiv(inner->left + inner->right * others, inner->right * (by / common));
    }
  }
  return Dim(whole) + quotient(inside, by / common);
}

Dim ceilDiv(const Dim& a, const Dim& divisor) {
  if (a.number() && divisor.number() && *divisor.number() > 0)
    return ceilDivide(*a.number(), *divisor.number());
  return floorDiv(a + divisor - 1, divisor);
}

Dim minOf(const Dim& a, const Dim& b) {
  if (!a.isKnown() || !b.isKnown()) return {};
  if (a.isAtLeast(b)) return b;
  if (b.isAtLeast(a)) return a;
  const bool swapped = a.number_ || (!b.number_ && b.toString() < a.toString());
  const Dim& left = swapped ? b : a;
  const Dim& right = swapped ? a : b;
  return Dim(
      Polynomial::of(Atom{Atom::Kind::Minimum, fmt::format("min({},{})", left.toString(), right.toString()),
                          a.isAtLeast(0) && b.isAtLeast(0), left, right}));
}

Dim maxOf(const Dim& a, const Dim& b) {
  if (a.isAtLeast(b)) return a;
  return b.isAtLeast(a) ? b : a + b - minOf(a, b);
}

Dim broadcast(const Dim& a, const Dim& b) {
  if (a.is(1)) return b;
  if (b.is(1) || a.equals(b)) return a;
  if (a.number_ && b.number_) fail("the sizes {} and {} cannot be broadcast", *a.number_, *b.number_);
  if (a.number_ || b.number_) return a.number_ ? a : b;
  // min(n,512) is 1 only when n is, so against n it gives n. Position tables are sliced like this.
  const auto isCapOf = [](const Dim& capped, const Dim& size) {
    const Atom* atom = capped.polynomial_ ? capped.polynomial_->soleAtom() : nullptr;
    return atom && atom->kind == Atom::Kind::Minimum && atom->left.equals(size) && atom->right.isAtLeast(1);
  };
  if (isCapOf(a, b)) return b;
  if (isCapOf(b, a)) return a;
  // Sizes that the file calls the same are not taken to be a 1 that is merely broadcast.
  if (a.asDeclared().equals(b.asDeclared())) return a.toString().size() <= b.toString().size() ? a : b;
  return {};
}

Dims toDims(const std::vector<std::int64_t>& numbers) {
  return {numbers.begin(), numbers.end()};
}

std::optional<std::vector<std::int64_t>> toNumbers(const Dims& dims) {
  std::vector<std::int64_t> numbers;
  numbers.reserve(dims.size());
  for (const Dim& dim : dims) {
    if (!dim.number()) return std::nullopt;
    numbers.push_back(*dim.number());
  }
  return numbers;
}

Dim product(Dims::const_iterator first, Dims::const_iterator last) {
  return std::accumulate(first, last, Dim(1), std::multiplies<>());
}

Dim product(const Dims& dims) {
  return product(dims.begin(), dims.end());
}

std::string formatDims(const Dims& dims) {
  if (dims.empty()) return "scalar";
  return join(dims, "×", [&](const Dim& dim) {
    return dims.size() == 1 || dim.name() || !dim.isKnown() ? dim.toString() : asOperand(dim);
  });
}

}  // namespace gw
