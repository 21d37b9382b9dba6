#include <cstdio>
#include <new>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "app/command.h"
#include "core/base/error.h"
#include "core/base/overloaded.h"
#include "core/onnx/model_file.h"

namespace gw {
namespace {

void addTo(CLI::App& parser, const Command& command) {
  CLI::App& sub = *parser.add_subcommand(command.name, command.summary);
  for (const Command::Argument& argument : command.arguments) {
    std::visit(Overloaded{[&](bool* flag) { sub.add_flag(argument.names, *flag, argument.help); },
                          [&](const Command::Argument::Listener& listen) {
                            CLI::Option* option =
                                argument.valueName.empty()
                                    ? sub.add_flag_callback(
                                          argument.names, [listen] { listen({}); }, argument.help)
                                    : sub.add_option_function<std::string>(argument.names, listen,
                                                                           argument.help)
                                          ->type_name(argument.valueName);
                            option->trigger_on_parse();
                          },
                          [&](auto* target) {
                            sub.add_option(argument.names, *target, argument.help)
                                ->type_name(argument.valueName)
                                ->required(argument.required)
                                ->allow_extra_args(false);
                          }},
               argument.target);
  }
}

int run(int argc, char** argv) {
  CLI::App parser("Edits, reduces, plans and trains ONNX models. Without a subcommand it opens the window.",
                  "graphwright");
  parser.set_version_flag("--version", "Graphwright " GRAPHWRIGHT_VERSION);
  parser.require_subcommand(0, 1);
  std::vector<std::string> files;
  parser
      .add_option("FILE", files,
                  "A project, a model, a buffer list, a schedule, data, a checkpoint or metrics to open in "
                  "the window")
      ->type_name("");
  const std::vector<Command> commands{editCommand(),    reduceCommand(), quantizeCommand(), fitCommand(),
                                      compareCommand(), runCommand(),    renderCommand(),   memoryCommand(),
                                      rulesCommand(),   sampleCommand(), scheduleCommand(), trainCommand(),
                                      predictCommand(), embedCommand()};
  for (const Command& command : commands) addTo(parser, command);
  std::vector<std::string> allowedFolders;
  for (CLI::App* taker : parser.get_subcommands({})) {
    taker
        ->add_option("--allow-folder", allowedFolders,
                     "Let links to external data lead there; may be repeated")
        ->type_name("FOLDER")
        ->allow_extra_args(false);
  }
  try {
    parser.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return parser.exit(error) == 0 ? 0 : static_cast<int>(ErrorKind::Usage);
  }
  for (const std::string& folder : allowedFolders) allowDataFolder(folder);
  for (const Command& command : commands) {
    if (!parser.got_subcommand(command.name)) continue;
    if (!files.empty()) failUsage("'{}' stands before the subcommand", files.front());
    FileGate gate;
    command.run(gate);
    if (std::fflush(stdout) != 0) fail("cannot write to standard output");
    return 0;
  }
  return runWindow(argc, argv, files);
}

int report(const char* message, ErrorKind kind) {
  std::fprintf(stderr, "graphwright: %s\n", message);
  return static_cast<int>(kind);
}

}  // namespace

void printNote(const std::string& note) {
  if (!note.empty()) fmt::print(stderr, "note: {}\n", note);
}

}  // namespace gw

int main(int argc, char** argv) {
  try {
    return gw::run(argc, argv);
  } catch (const gw::Error& error) {
    return gw::report(error.what(), error.kind());
  } catch (const std::bad_alloc&) {
    return gw::report("there is not enough memory", gw::ErrorKind::Invalid);
  } catch (const std::exception& error) {
    return gw::report(error.what(), gw::ErrorKind::Invalid);
  }
}
