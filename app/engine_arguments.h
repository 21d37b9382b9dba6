#pragma once

#include <optional>

#include "app/command.h"
#include "core/run/verification.h"

namespace gw {

/// The options of every subcommand that runs a model.
struct EngineArguments {
  std::vector<std::string> shapes;
  std::vector<std::string> dims;
  std::string inputs;
  std::string tolerance;
  std::int64_t threads = 0;

  Command::Argument shapeArgument();
  Command::Argument dimArgument();
  Command::Argument threadsArgument();
  /// `own`, followed by all of these.
  std::vector<Command::Argument> after(std::vector<Command::Argument> own);

  int threadCount() const;
  Bindings bindings() const;
  VerifyOptions verifyOptions(const Model& model) const;
};

/// Throws a usage error unless it is a size.
std::int64_t capacityOption(const std::string& text);

void printNotes(const Verification& verification);

}  // namespace gw
