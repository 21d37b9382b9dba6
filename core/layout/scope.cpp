#include "core/layout/scope.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "core/onnx/metadata.h"

namespace gw {
namespace {

constexpr std::size_t kDeepest = 12;

std::vector<std::string_view> piecesOf(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.push_back(text.substr(0, end));
  }
  return pieces;
}

/// From a Python list such as ['', 'model', 'model.fc', 'linear'], in which each module repeats its parent.
std::vector<std::string_view> modulesIn(std::string_view list) {
  const std::vector<std::string_view> pieces = piecesOf(list, '\'');
  std::vector<std::string_view> modules;
  for (std::size_t index = 1; index < pieces.size(); index += 2) {
    const std::string_view parent = index > 1 ? pieces[index - 2] : "";
    const std::string_view own = pieces[index];
    const bool repeats = own.starts_with(parent) && own.substr(parent.size()).starts_with('.');
    modules.push_back(repeats ? own.substr(parent.size() + 1) : own);
  }
  return modules;
}

/// The last of the parts names the node itself.
std::string scopeFrom(std::vector<std::string_view> parts) {
  if (!parts.empty()) parts.pop_back();
  std::erase(parts, "");
  parts.resize(std::min(parts.size(), kDeepest));
  std::string scope;
  for (const std::string_view part : parts) scope.append(part).push_back('/');
  return scope;
}

}  // namespace

std::optional<std::string> scopeOf(const Node& node) {
  for (auto& [key, value] : metadataOf(node)) {
    // PyTorch writes a placeholder for the nodes that its own passes add.
    if (key != "pkg.torch.onnx.name_scopes" || value.find("_empty_nn_module_stack") != std::string::npos)
      continue;
    std::ranges::replace(value, '/', '.');
    return scopeFrom(modulesIn(value));
  }
  if (node.name.find('/') == std::string::npos) return std::nullopt;
  // TensorFlow joins the names of fused nodes with semicolons.
  return scopeFrom(piecesOf(std::string_view(node.name).substr(0, node.name.find(';')), '/'));
}

std::string commonScope(const std::string& a, const std::string& b) {
  const std::string same(a.begin(), std::ranges::mismatch(a, b).in1);
  return same.substr(0, same.rfind('/') + 1);
}

}  // namespace gw
