#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gw {

/// One change that the user asked for. It names tensors and nodes, so it can be replayed on another export.
struct Edit {
  std::string kind;
  /// As they were typed, by the names of the kind's parameters. An empty one is absent.
  std::map<std::string, std::string, std::less<>> fields;
  bool isOn = true;

  /// Empty if it is absent.
  const std::string& operator[](std::string_view field) const;
  void set(std::string_view field, std::string text);
  /// "Rename 460 to offsets"
  std::string title() const;

  bool operator==(const Edit&) const = default;
};

using Edits = std::vector<Edit>;

class Editing;
struct EditTrial;
struct EditCheck;

struct EditParameter {
  enum class Type : std::uint8_t {
    Text,
    Tensor,
    Node,
    Input,
    Output,
    Port,
    Operator,
    ElementType,
    ChannelOrder,
    /// Numbers, or the path of an .npy file.
    Values,
    /// Several of those, with semicolons between.
    ValuesList,
    ModelFile
  };

  std::string_view name;
  std::string_view label;
  Type type = Type::Text;
  std::string_view example;
  bool isOptional = false;

  /// The text, with `change(path)` in the place of each path that it holds.
  std::string withPaths(const std::string& text,
                        const std::function<std::string(const std::string&)>& change) const;
  std::string withAbsolutePaths(const std::string& text) const;
};

/// The window's forms, the command line's options and the files of edits are all made from these.
struct EditKind {
  std::string_view name;
  /// For a menu.
  std::string_view title;
  /// With its fields in braces.
  std::string_view sentence;
  std::string_view description;
  std::vector<EditParameter> parameters;
  /// Of its option, such as "OLD=NEW". That gives the leading parameters; each of the others is an option
  /// too.
  std::string_view syntax;
  void (*apply)(Editing&) = nullptr;
  EditCheck (*check)(const EditTrial&) = nullptr;
  /// Whether it needs the shapes, and may change them.
  bool infers = true;
};

const std::vector<EditKind>& editKinds();
/// Throws a usage error if there is none.
const EditKind& editKindNamed(std::string_view name);

}  // namespace gw
