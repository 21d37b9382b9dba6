#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include "core/base/file_gate.h"

namespace gw {

/// Stands in a number that no flag has set.
inline constexpr std::int64_t kNotGiven = std::numeric_limits<std::int64_t>::min();

/// A subcommand, described without the parser's types: CLI11 takes long to compile, so only one file includes
/// it.
struct Command {
  struct Argument {
    /// Hears each use of its option in turn, for options whose order matters. Without a value's name it is a
    /// flag.
    using Listener = std::function<void(const std::string&)>;
    using Target = std::variant<std::string*, std::vector<std::string>*, std::int64_t*, bool*, Listener>;

    /// "MODEL" for a positional, "-o,--output" for an option.
    std::string names;
    Target target;
    std::string valueName;
    std::string help;
    bool required = false;
  };

  std::string name;
  std::string summary;
  std::vector<Argument> arguments;
  /// Runs once the targets are filled, and keeps them alive. It tells the gate of its files before any work.
  /// Failures are thrown.
  std::function<void(FileGate&)> run;
};

/// On standard error, unless it is empty.
void printNote(const std::string& note);

Command compareCommand();
Command editCommand();
Command embedCommand();
Command fitCommand();
Command memoryCommand();
Command predictCommand();
Command quantizeCommand();
Command reduceCommand();
Command renderCommand();
Command runCommand();
Command rulesCommand();
Command sampleCommand();
Command scheduleCommand();
Command trainCommand();

/// Opens the window on the given files and returns its exit code.
int runWindow(int argc, char** argv, const std::vector<std::string>& files);

}  // namespace gw
