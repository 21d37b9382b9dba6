#include "app/engine_arguments.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/run/difference.h"
#include "core/run/executor.h"

namespace gw {
namespace {

constexpr std::int64_t kMostThreads = 1024;

std::pair<std::string, std::string> splitBinding(const std::string& text, const char* form) {
  const std::size_t sign = text.rfind('=');
  if (sign == std::string::npos) failUsage("'{}' does not have the form {}", text, form);
  return {std::string(trimmed(text.substr(0, sign))), text.substr(sign + 1)};
}

}  // namespace

Command::Argument EngineArguments::shapeArgument() {
  return {"--shape", &shapes, "NAME=1x3x224x224", "Take an input to have this shape; may be repeated"};
}

Command::Argument EngineArguments::dimArgument() {
  return {"--dim", &dims, "NAME=SIZE", "Take a named dimension to have this size; may be repeated"};
}

Command::Argument EngineArguments::threadsArgument() {
  return {"--threads", &threads, "N", "Threads for large operators (all cores)"};
}

std::vector<Command::Argument> EngineArguments::after(std::vector<Command::Argument> own) {
  own.insert(own.end(),
             {{"--inputs", &inputs, "IN.npz", "Verify on these arrays instead of made-up ones"},
              shapeArgument(),
              dimArgument(),
              {"--tolerance", &tolerance, "FRACTION",
               "Allowed difference, relative to an output's largest value (1e-4; 1e-2 for float16)"},
              threadsArgument()});
  return own;
}

int EngineArguments::threadCount() const {
  if (threads < 0 || threads > kMostThreads) failUsage("--threads must be between 1 and {}", kMostThreads);
  return threads == 0 ? availableThreads() : static_cast<int>(threads);
}

Bindings EngineArguments::bindings() const {
  Bindings sizes;
  for (const std::string& text : shapes) {
    const auto [name, shape] = splitBinding(text, "NAME=1x3x224x224");
    sizes.inputs[name] = parseShape(shape);
  }
  for (const std::string& text : dims) {
    const auto [name, size] = splitBinding(text, "NAME=SIZE");
    if (!parseInteger(size)) failUsage("the size of {} must be a whole number, not '{}'", name, size);
    sizes.dims[name] = *parseInteger(size);
  }
  return sizes;
}

VerifyOptions EngineArguments::verifyOptions(const Model& model) const {
  VerifyOptions options{.bindings = bindings(), .threads = threadCount()};
  if (!tolerance.empty()) {
    options.tolerance = parseNumber(tolerance);
    if (!options.tolerance || !isTolerance(*options.tolerance))
      failUsage("--tolerance must be a number from 0 to below 1");
  }
  if (!inputs.empty()) options.inputs = loadInputs(model, inputs);
  return options;
}

std::int64_t capacityOption(const std::string& text) {
  const std::optional<std::int64_t> bytes = parseBytes(text);
  if (!bytes) failUsage("--capacity is a size such as 65536 or 64KiB, not '{}'", text);
  return *bytes;
}

void printNotes(const Verification& verification) {
  for (const std::string& note : verification.notes) printNote(note);
}

}  // namespace gw
