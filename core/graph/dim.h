#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gw {

struct Atom;
struct Polynomial;

/// An integer known as a number, as an expression over named sizes (`4*seq`, `(h+1)/2`), or not at all.
/// Named sizes are at least zero. Arithmetic that overflows or involves an unknown gives an unknown.
class Dim {
 public:
  Dim() = default;
  Dim(std::int64_t number) : number_(number) {}  // Implicit, so that formulas read as formulas.
  static Dim named(const std::string& name);
  /// A size of its own that the file calls `declared`, like another.
  static Dim namedApart(const std::string& name, const Dim& declared);

  bool isKnown() const { return number_ || polynomial_; }
  const std::optional<std::int64_t>& number() const { return number_; }
  bool is(std::int64_t number) const { return number_ == number; }

  /// The name, if this is a named size and nothing more.
  std::optional<std::string> name() const;
  /// The named sizes that it depends on.
  std::set<std::string> names() const;

  /// With a value in the place of each name that has one.
  Dim with(const std::map<std::string, Dim>& values) const;
  /// With the file's names in the place of those that were told apart.
  Dim asDeclared() const;

  /// These hold for every value of the named sizes. False means "not proven".
  bool equals(const Dim& other) const { return isKnown() && *this == other; }
  bool isAtLeast(const Dim& other) const;
  bool differsFrom(const Dim& other) const { return isAtLeast(other + 1) || other.isAtLeast(*this + 1); }

  /// The same expression; two unknowns count as the same.
  bool operator==(const Dim& other) const;

  /// "?" when unknown.
  std::string toString() const;

  friend Dim operator+(const Dim& a, const Dim& b);
  friend Dim operator*(const Dim& a, const Dim& b);
  friend Dim operator-(const Dim& a, const Dim& b) { return a + b * -1; }

  /// Rounds down. The divisor must be positive whenever the result is used.
  friend Dim floorDiv(const Dim& a, const Dim& divisor);
  friend Dim minOf(const Dim& a, const Dim& b);

  /// The size that broadcasting gives. Throws if two numbers cannot be broadcast.
  friend Dim broadcast(const Dim& a, const Dim& b);

 private:
  explicit Dim(Polynomial polynomial);
  Polynomial expanded() const;
  Dim withNames(const std::function<Dim(const Atom&)>& valueOf) const;

  std::optional<std::int64_t> number_;
  std::shared_ptr<const Polynomial> polynomial_;
};

Dim floorDiv(const Dim& a, const Dim& divisor);
Dim ceilDiv(const Dim& a, const Dim& divisor);
Dim minOf(const Dim& a, const Dim& b);
Dim maxOf(const Dim& a, const Dim& b);
Dim broadcast(const Dim& a, const Dim& b);

using Dims = std::vector<Dim>;

Dims toDims(const std::vector<std::int64_t>& numbers);

/// Empty unless every entry is a number.
std::optional<std::vector<std::int64_t>> toNumbers(const Dims& dims);

Dim product(Dims::const_iterator first, Dims::const_iterator last);
Dim product(const Dims& dims);

/// "batch×3×224×224", or "scalar".
std::string formatDims(const Dims& dims);

}  // namespace gw
