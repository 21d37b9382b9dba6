#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace gw {

/// A table's column, as it was found and as it is used.
struct Column {
  enum class Role : std::uint8_t { Feature, Target, Ignored };
  enum class Kind : std::uint8_t { Numbers, Categories, Identifier, Text, Empty };

  std::string name;
  Role role = Role::Ignored;
  Kind kind = Kind::Numbers;
  std::int64_t blanks = 0;
};

/// Where the user overrules what the columns seem to be. Each holds names, or numbers from 1.
struct ColumnChoices {
  std::set<std::string> dropped;
  std::set<std::string> kept;
  std::set<std::string> categorical;
  std::set<std::string> numeric;

  bool operator==(const ColumnChoices&) const = default;
};

/// A column that a model takes: as its number, or as one feature for each category.
struct FeatureColumn {
  std::string name;
  std::vector<std::string> categories;

  std::int64_t width() const { return categories.empty() ? 1 : std::ssize(categories); }
  bool operator==(const FeatureColumn&) const = default;
};

}  // namespace gw
