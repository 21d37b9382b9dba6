#include "core/firmware/kernel_library.h"

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "core/base/text.h"

namespace gw::firmware {
namespace {

/// The words that begin with fw or Fw and a capital, outside comments.
std::vector<std::string_view> kernelNamesIn(std::string_view code) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  std::vector<std::string_view> names;
  while (!code.empty()) {
    const std::size_t length =
        code.starts_with("/*") ? code.find("*/") : std::min(code.find_first_not_of(kLetters), code.size());
    if (length > 2 && (code.starts_with("fw") || code.starts_with("Fw")) && code[2] >= 'A' && code[2] <= 'Z')
      names.push_back(code.substr(0, length));
    code.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return names;
}

/// A definition's own name is the first that it mentions.
std::map<std::string_view, std::string> readDefinitions() {
  std::map<std::string_view, std::string> definitions;
  for (std::string_view rest = kernelSources(); !rest.empty();) {
    const std::string_view block = trimmed(rest.substr(0, rest.find("\n\n")));
    rest.remove_prefix(std::min(rest.find("\n\n"), rest.size() - 1) + 1);
    const std::size_t start = block.starts_with("/*") ? std::min(block.find("*/") + 3, block.size()) : 0;
    const std::string_view code = block.substr(start);
    if ((!code.ends_with('}') && !code.ends_with("};")) || kernelNamesIn(code).empty()) continue;
    const bool needsStatic = code.ends_with('}') && !code.starts_with("static");
    definitions[kernelNamesIn(code).front()] =
        fmt::format("{}{}{}\n\n", block.substr(0, start), needsStatic ? "static " : "", code);
  }
  return definitions;
}

}  // namespace

std::string definitionsFor(std::string_view code) {
  static const std::map<std::string_view, std::string> kDefinitions = readDefinitions();
  std::string text;
  std::set<std::string_view> taken;
  const std::function<void(std::string_view)> addUsedBy = [&](std::string_view user) {
    for (const std::string_view name : kernelNamesIn(user)) {
      if (!taken.insert(name).second) continue;
      addUsedBy(kDefinitions.at(name));
      text += kDefinitions.at(name);
    }
  };
  addUsedBy(code);
  return text;
}

}  // namespace gw::firmware
