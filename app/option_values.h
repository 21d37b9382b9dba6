#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gw {

/// Nothing if the option was not given. Throws a usage error unless it is a finite number.
std::optional<double> numberOption(const std::string& text, std::string_view option);

/// A list with commas between its numbers. They stay as they are if the option was not given.
void setNumbers(std::vector<double>& numbers, const std::string& text, std::string_view option);

/// The path that --data gives; empty for the built-in data.
std::filesystem::path dataOption(const std::string& text);

}  // namespace gw
