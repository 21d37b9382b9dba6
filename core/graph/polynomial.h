#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/graph/dim.h"

namespace gw {

/// What a polynomial cannot express, treated as one of its variables.
struct Atom {
  enum class Kind : std::uint8_t { Name, Quotient, Minimum };

  Kind kind;
  /// Canonical: two atoms are the same exactly when their texts are.
  std::string text;
  bool nonNegative;
  /// For a name, the declared one if that is another.
  Dim left;
  Dim right;
};

struct Term {
  std::int64_t coefficient;
  /// Sorted by text; empty for the constant term.
  std::vector<std::shared_ptr<const Atom>> atoms;
};

/// The representation behind Dim: a sum of terms in canonical order, none of them zero.
/// Arithmetic throws on overflow.
struct Polynomial {
  std::vector<Term> terms;

  static Polynomial of(std::int64_t number);
  static Polynomial of(Atom atom);

  std::optional<std::int64_t> number() const;

  /// The atom, if this is one atom with coefficient one.
  const Atom* soleAtom() const;

  /// Whether each term is provably at least zero.
  bool hasOnlyNonNegativeTerms() const;

  /// Empty unless the divisor divides every term.
  std::optional<Polynomial> dividedExactlyBy(const Term& divisor) const;

  std::string toString() const;

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator*(const Polynomial& other) const;
  bool operator==(const Polynomial& other) const;
};

}  // namespace gw
