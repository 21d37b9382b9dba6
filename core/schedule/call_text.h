#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.h"

namespace gw {

/// A literal, a name, a list or a call, as Python and Java write them.
struct CallTerm {
  enum class Form : std::uint8_t { Literal, Name, List, Call };

  Form form = Form::Literal;
  /// "line 1, column 12"
  std::string place;
  /// Of an argument that is given by name.
  std::string keyword;
  Json literal;
  /// With its dots.
  std::string name;
  /// A list's items, or a call's arguments.
  std::vector<CallTerm> items;
  /// The methods that are called on a call's result, in turn.
  std::vector<CallTerm> methods;
};

struct CallText {
  CallTerm call;
  std::string comments;
};

/// One call, perhaps assigned to a variable. Nothing is evaluated, and errors start with their place.
CallText parseCallText(std::string_view text);

}  // namespace gw
