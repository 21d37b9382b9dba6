#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

#include <fmt/core.h>

namespace gw {

/// The values are the command line's exit codes.
enum class ErrorKind : std::uint8_t { Invalid = 1, Usage = 2, Unsupported = 3, RequirementNotMet = 4 };

/// A failure whose message is written for the user.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const { return kind_; }

  /// The same failure, saying where it happened: "place: message".
  Error within(const std::string& place) const { return {kind_, place + ": " + what()}; }

 private:
  ErrorKind kind_;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorKind::Invalid, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void failUsage(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorKind::Usage, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void failUnsupported(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorKind::Unsupported, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorKind::RequirementNotMet, fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `work`, prefixing any Error with `place()`, which is only called on failure.
template <class Place, class Work>
decltype(auto) explainFailure(const Place& place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.within(place());
  }
}

}  // namespace gw
