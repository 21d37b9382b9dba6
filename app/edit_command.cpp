#include <memory>

#include "app/engine_arguments.h"
#include "app/model_argument.h"
#include "core/base/text.h"
#include "core/edit/edit_list.h"
#include "core/onnx/model_file.h"

namespace gw {
namespace {

struct EditArguments {
  std::string model;
  std::string output;
  std::string savedEdits;
  bool noVerify = false;
  /// Each option without its dashes, and its value, in the order in which they were given.
  std::vector<std::pair<std::string, std::string>> options;
  EngineArguments engine;
};

std::size_t leadingCountOf(const EditKind& kind) {
  return kind.syntax.empty()
             ? 0
             : 1 + std::ranges::count_if(kind.syntax, [](char c) { return c == '=' || c == ':'; });
}

void setField(Edit& edit, const EditParameter& parameter, const std::string& text) {
  edit.set(parameter.name, parameter.withAbsolutePaths(text));
}

/// Names often hold a colon, so it is the last one before the sign that counts.
Edit editOf(const EditKind& kind, const std::string& text) {
  std::vector<std::string> parts{text};
  const std::size_t sign = text.find('=');
  if (leadingCountOf(kind) > 1 && sign != std::string::npos)
    parts = {text.substr(0, sign), text.substr(sign + 1)};
  if (const std::size_t colon = parts[0].rfind(':');
      leadingCountOf(kind) > 2 && parts.size() > 1 && colon != std::string::npos)
    parts = {parts[0].substr(0, colon), parts[0].substr(colon + 1), parts[1]};
  if (parts.size() < leadingCountOf(kind)) failUsage("--{} takes {}, not '{}'", kind.name, kind.syntax, text);
  Edit edit{std::string(kind.name)};
  for (std::size_t index = 0; index < leadingCountOf(kind); ++index)
    setField(edit, kind.parameters[index], std::string(trimmed(parts[index])));
  return edit;
}

Edits editsOf(const EditArguments& arguments, FileGate& gate) {
  Edits edits;
  for (const auto& [option, text] : arguments.options) {
    if (option == "edits") {
      gate.reads(text, FileRole::EditList);
      std::ranges::copy(loadEdits(text), std::back_inserter(edits));
    } else if (std::ranges::count(editKinds(), option, &EditKind::name) > 0) {
      edits.push_back(editOf(editKindNamed(option), text));
    } else {
      const std::vector<EditParameter> parameters =
          edits.empty() ? std::vector<EditParameter>() : editKindNamed(edits.back().kind).parameters;
      const auto found = std::ranges::find(parameters, option, &EditParameter::name);
      if (found == parameters.end()) failUsage("--{} must follow the edit that it belongs to", option);
      setField(edits.back(), *found, text);
    }
  }
  if (edits.size() > kMostEdits) failUsage("there can be at most {}", formatCount(kMostEdits, "edit"));
  return edits;
}

void runEdits(const EditArguments& arguments, FileGate& gate) {
  const int threads = arguments.engine.threadCount();
  gate.writes(arguments.output, FileRole::Model);
  gate.writes(arguments.savedEdits, FileRole::EditList);
  const ModelArgument model(arguments.model, gate, editsOf(arguments, gate));
  if (model.recipe.edits.empty() && !model.isProject) failUsage("no edit is given; --help lists them");
  const StagedModelPtr edited = model.edited();
  if (!arguments.noVerify) model.reviewEdits(threads);
  printNote(saveModel(edited->model, arguments.output));
  if (!arguments.savedEdits.empty()) saveEdits(model.recipe.edits, arguments.savedEdits);
}

}  // namespace

Command editCommand() {
  const auto arguments = std::make_shared<EditArguments>();
  const auto inOrder = [&](std::string_view name, std::string_view valueName, std::string help) {
    const Command::Argument::Listener listen = [arguments,
                                                option = std::string(name)](const std::string& text) {
      arguments->options.emplace_back(option, text);
    };
    return Command::Argument{"--" + std::string(name), listen, std::string(valueName), std::move(help)};
  };
  std::vector<Command::Argument> all{
      {"MODEL", &arguments->model, "", "The ONNX model, or a project with its edits", true},
      {"-o,--output", &arguments->output, "OUT.onnx", "Where to write it, without reducing it", true}};
  std::map<std::string_view, std::pair<std::string_view, std::vector<std::string_view>>> details;
  for (const EditKind& kind : editKinds()) {
    all.push_back(inOrder(kind.name, kind.syntax, std::string(kind.description)));
    for (const EditParameter& parameter : std::span(kind.parameters).subspan(leadingCountOf(kind))) {
      details[parameter.name].first = parameter.label;
      details[parameter.name].second.push_back(kind.name);
    }
  }
  for (const auto& [name, detail] : details)
    all.push_back(inOrder(
        name, "TEXT", fmt::format("After --{}: {}", join(detail.second, ", --"), lowerCase(detail.first))));
  all.insert(all.end(),
             {inOrder("edits", "FILE.json", "Replay a list of edits"),
              {"--save-edits", &arguments->savedEdits, "FILE.json", "Also write the list of edits"},
              {"--no-verify", &arguments->noVerify, "", "Do not run the model before and after each edit"},
              arguments->engine.threadsArgument()});
  return {"edit", "Change a model's inputs, outputs, nodes or opset, in the order given", all,
          [arguments](FileGate& gate) { runEdits(*arguments, gate); }};
}

}  // namespace gw
