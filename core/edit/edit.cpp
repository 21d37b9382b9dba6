#include "core/edit/edit.h"

#include <filesystem>

#include "core/base/text.h"
#include "core/edit/checks.h"
#include "core/edit/kinds.h"

namespace gw {

const std::string& Edit::operator[](std::string_view field) const {
  static const std::string kAbsent;
  const auto found = fields.find(field);
  return found == fields.end() ? kAbsent : found->second;
}

void Edit::set(std::string_view field, std::string text) {
  fields.erase(std::string(field));
  if (!text.empty()) fields.emplace(field, std::move(text));
}

std::string Edit::title() const {
  constexpr std::size_t kLongestField = 120;
  const EditKind& own = editKindNamed(kind);
  std::string text;
  std::string_view rest = own.sentence;
  for (std::size_t open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
    const std::string_view name = rest.substr(open + 1, rest.find('}') - open - 1);
    const std::string field = std::ranges::find(own.parameters, name, &EditParameter::name)
                                  ->withPaths((*this)[name], [](const std::string& path) {
                                    return std::filesystem::path(path).filename().string();
                                  });
    text.append(rest.substr(0, open)).append(field.empty() ? "nothing" : field.substr(0, kLongestField));
    rest.remove_prefix(rest.find('}') + 1);
  }
  return text.append(rest);
}

std::string EditParameter::withPaths(const std::string& text,
                                     const std::function<std::string(const std::string&)>& change) const {
  const auto isArray = [](std::string_view part) { return lowerCase(part).ends_with(".npy"); };
  if ((type == Type::ModelFile && !text.empty()) || (type == Type::Values && isArray(text)))
    return change(text);
  const std::vector<std::string_view> parts = splitText(text, ';');
  if (type != Type::ValuesList || std::ranges::none_of(parts, isArray)) return text;
  return join(parts, "; ", [&](std::string_view part) {
    return isArray(part) ? change(std::string(part)) : std::string(part);
  });
}

std::string EditParameter::withAbsolutePaths(const std::string& text) const {
  return withPaths(text, [](const std::string& path) { return std::filesystem::absolute(path).string(); });
}

const std::vector<EditKind>& editKinds() {
  using enum EditParameter::Type;
  constexpr EditParameter kInput{"input", "Input", Input};
  constexpr EditParameter kOutput{"output", "Output", Output};
  constexpr EditParameter kTensor{"tensor", "Tensor", Tensor};
  constexpr EditParameter kNode{"node", "Node", Node};
  constexpr EditParameter kName{"to", "New name"};
  constexpr EditParameter kValues{"values", "Values", Values, "0.5, or 1, 2, 3, or a .npy file"};
  constexpr EditParameter kReader{"reader", "Only for the node", Node, "all that read it", true};
  static const std::vector<EditKind> kKinds{
      {"input-shape",
       "Change Shape",
       "Shape {input} as {shape}",
       "Sets an input's shape, and repairs what has the old sizes written in. Each size is a number or a "
       "name.",
       {kInput, {"shape", "Shape", Text, "batch, 3, 320, 320"}},
       "NAME=SHAPE",
       edits::setInputShape,
       checks::otherSizes},
      {"rename",
       "Rename",
       "Rename {tensor} to {to}",
       "Renames a tensor, also where a subgraph reads it.",
       {kTensor, kName},
       "OLD=NEW",
       edits::renameTensor,
       checks::sameTensors,
       false},
      {"rename-node",
       "Rename Node",
       "Rename the node {node} to {to}",
       "Renames a node.",
       {kNode, kName},
       "OLD=NEW",
       edits::renameNode,
       checks::samePorts,
       false},
      {"keep-outputs",
       "Keep Outputs",
       "Keep the outputs {tensors}",
       "Makes these tensors the outputs, in this order, and drops what they do not need.",
       {{"tensors", "Tensors", Text, "scores, boxes"}},
       "A,B",
       edits::keepOutputs,
       checks::sameTensors},
      {"add-output",
       "Add as Output",
       "Add the output {tensor}",
       "Makes a tensor one more output, after the others.",
       {kTensor},
       "TENSOR",
       edits::addOutput,
       checks::sameTensors},
      {"remove-output",
       "Remove Output",
       "Remove the output {output}",
       "Removes an output, and drops what only it needs.",
       {kOutput},
       "NAME",
       edits::removeOutput,
       checks::sameTensors,
       false},
      {"move-output",
       "Move Output",
       "Move the output {output} to place {place}",
       "Moves an output to another place among the outputs, counted from 1.",
       {kOutput, {"place", "Place", Text, "1"}},
       "NAME=PLACE",
       edits::moveOutput,
       checks::sameTensors,
       false},
      {"cut-at",
       "Cut Before",
       "Cut before {tensor}",
       "Makes a tensor an input, and drops what only computed it.",
       {kTensor},
       "TENSOR",
       edits::cutBefore,
       checks::sameTensors},
      {"cut-after",
       "Cut After",
       "Cut after {tensor}",
       "Makes a tensor an output in place of those that are computed from it.",
       {kTensor},
       "TENSOR",
       edits::cutAfter,
       checks::sameTensors},
      {"fix-input",
       "Fix to a Constant",
       "Fix {input} to {values}",
       "Turns an input into a constant.",
       {kInput, kValues},
       "NAME=VALUES",
       edits::fixInput,
       checks::sameTensors},
      {"free-constant",
       "Free a Constant",
       "Free the constant {tensor}",
       "Turns a weight or a Constant node's result into an input.",
       {kTensor},
       "TENSOR",
       edits::freeConstant,
       checks::sameTensors},
      {"port-type",
       "Change Type",
       "Make {port} {type}",
       "Gives an input or an output another element type, through a Cast.",
       {{"port", "Input or output", Port}, {"type", "Type", ElementType}},
       "NAME=TYPE",
       edits::setPortType,
       checks::difference},
      {"constant-weights",
       "Make Weights Constant",
       "Make weights constant",
       "Inputs that have a default value stop being inputs, so that they can be folded.",
       {},
       "",
       edits::makeWeightsConstant,
       checks::sameTensors,
       false},
      {"remove",
       "Remove and Reconnect",
       "Remove {node}",
       "Removes a node; its readers take its first input instead.",
       {kNode},
       "NODE",
       edits::removeNode,
       checks::difference},
      {"attribute",
       "Change Attributes",
       "Set {name} of {node} to {value}",
       "Sets an attribute, or without a value returns it to its default.",
       {kNode, {"name", "Attribute"}, {"value", "Value", Text, "", true}},
       "NODE:NAME=VALUE",
       edits::setAttribute,
       checks::difference},
      {"weight",
       "Replace a Weight",
       "Replace {tensor} with {values}",
       "Replaces a weight, for one node or for all that read it. One number fills it.",
       {kTensor, kValues, kReader},
       "TENSOR=VALUES",
       edits::replaceWeight,
       checks::difference},
      {"insert",
       "Insert an Operator",
       "Insert {operator} after {tensor}",
       "Inserts an operator between a tensor and its readers.",
       {kTensor,
        {"operator", "Operator", Operator},
        kReader,
        {"operands", "Further inputs", ValuesList, "0; 6", true},
        {"with", "Attributes", Text, "axis = 1; perm = 0, 2, 1", true}},
       "TENSOR=OPERATOR",
       edits::insertOperator,
       checks::difference},
      {"connect",
       "Connect to Another Source",
       "Read {source} in place of {tensor}",
       "Lets a tensor's readers read another.",
       {kTensor, {"source", "New source", Tensor}, kReader},
       "TENSOR=SOURCE",
       edits::connect,
       checks::difference},
      {"image-input",
       "Take Pixels",
       "Let {input} take pixels",
       "The input takes uint8 NHWC pixels, and the model computes (pixel / 255 - mean) / std. BGR swaps the "
       "channels first.",
       {kInput,
        {"mean", "Mean", Text, "0, 0, 0", true},
        {"std", "Deviation", Text, "1, 1, 1", true},
        {"order", "Pixel order", ChannelOrder, "RGB", true}},
       "NAME",
       edits::takePixels,
       checks::pixels},
      {"classes",
       "Replace the Last Layer",
       "Replace the last layer for {count} classes",
       "Replaces the last dense layer by a fresh one with that many outputs.",
       {{"count", "Classes", Text, "10"}},
       "N",
       edits::replaceLastLayer,
       checks::difference},
      {"metadata",
       "Edit Metadata",
       "Set the metadata {key} to {value}",
       "Sets an entry of the model's metadata, or without a value removes it. The keys description, producer "
       "and domain are the model's own fields.",
       {{"key", "Key"}, {"value", "Value", Text, "", true}},
       "KEY=VALUE",
       edits::setMetadata,
       checks::samePorts,
       false},
      {"append",
       "Append a Model",
       "Append {model} to {output}",
       "Feeds an output into another model's first input, and takes that model's outputs instead.",
       {kOutput, {"model", "Model", ModelFile}},
       "OUTPUT=MODEL",
       edits::appendModel,
       checks::difference},
      {"opset",
       "Convert to a Newer Opset",
       "Convert to opset {version}",
       "Converts to a newer opset, also inside subgraphs and functions.",
       {{"version", "Opset", Text, "23"}},
       "N",
       edits::convertOpset,
       checks::samePorts,
       false}};
  return kKinds;
}

const EditKind& editKindNamed(std::string_view name) {
  const auto found = std::ranges::find(editKinds(), name, &EditKind::name);
  if (found == editKinds().end())
    failUsage("there is no edit '{}'; there are: {}", name.substr(0, 60),
              join(editKinds(), ", ", [](const EditKind& kind) { return kind.name; }));
  return *found;
}

}  // namespace gw
