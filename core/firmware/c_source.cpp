#include "core/firmware/c_source.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/firmware/fields.h"
#include "core/firmware/kernel_library.h"
#include "core/memory/c_text.h"
#include "core/tensor/convert.h"

namespace gw::firmware {
namespace {

std::string cTypeOf(ElementType type) {
  return type == ElementType::Float32 ? "float" : nameOf(type) + "_t";
}

std::string arrayText(const std::string& name, const Tensor& array) {
  constexpr std::size_t kWidth = 110;
  std::string text = fmt::format("static const {} {}[{}] = {{", cTypeOf(array.type()), name, array.count());
  std::size_t lineStart = 0;
  for (const double number : toVector<double>(array)) {
    const std::string item = array.type() == ElementType::Float32 ? cText(static_cast<float>(number))
                                                                  : cText(static_cast<std::int64_t>(number));
    if (lineStart == 0 || text.size() - lineStart + item.size() + 2 > kWidth) {
      lineStart = text.size();
      text += "\n ";
    }
    text += ' ' + item + ',';
  }
  return text + "\n};\n";
}

}  // namespace

CSource::CSource(const Model& model, const Firmware& firmware, std::string stem, std::string title)
    : model_(model),
      firmware_(firmware),
      stem_(std::move(stem)),
      title_(std::move(title)),
      arrays_(firmware.program.arrays()) {
  const auto isPlain = [](unsigned char letter) {
    return letter >= ' ' &&
           std::string_view("\"'\\?*").find(static_cast<char>(letter)) == std::string_view::npos;
  };
  if (stem_.empty() || !std::ranges::all_of(stem_, isPlain))
    failUsage("C cannot include a file called '{}.h'; choose a name without quotes, ?, * and \\", stem_);
  for (const char letter : stem_) identifier_ += macroWords({&letter, 1}).empty() ? '_' : letter;
  // Names that begin so are C's own, or the kernels'.
  if (identifier_[0] <= '9' || identifier_[0] == '_' || lowerCase(identifier_).starts_with("fw"))
    identifier_.insert(0, "net_");
  for (const char letter : identifier_) macro_ += letter == '_' ? "_" : macroWords({&letter, 1});
  for (const Tensor& array : arrays_)
    arrayNumbers_.try_emplace({array.type(), array.bytes()}, arrayNumbers_.size());
}

std::string CSource::describePort(const FirmwarePort& port, const std::string& prefix) const {
  std::string text = fmt::format("/* {} */\n", cString(model_.value(port.value).name));
  const auto define = [&](const char* name, const std::string& value) {
    text += fmt::format("#define {}_{} {}\n", prefix, name, value);
  };
  define("OFFSET", cText(firmware_.offsetOf(port.view)));
  define("BYTES", cText(port.view.count() * port.view.elementBytes()));
  define("TYPE", cTypeOf(port.type));
  define("RANK", cText(port.view.rank()));
  if (port.view.rank() > 0)
    define("SHAPE", '{' + join(port.view.shape, ", ", [](std::int64_t size) { return cText(size); }) + '}');
  if (port.quantization) {
    define("SCALE", cText(port.quantization->scale));
    define("ZERO_POINT", fmt::format("({})", port.quantization->zero));
  }
  return text + '\n';
}

std::string CSource::header() const {
  std::string text = fmt::format(R"(/* {0}, as firmware by Graphwright.

   Write each input at its offset in the arena, call {1}_run, and read each output at its own. An integer q of a
   port with a scale stands for (q - ZERO_POINT) * SCALE. */
#ifndef {2}_FIRMWARE_H
#define {2}_FIRMWARE_H

#include <stdint.h>

#define {2}_FORMAT_VERSION 1
#define {2}_ARENA_BYTES {3}
#define {2}_ARENA_ALIGNMENT 16
#define {2}_INPUTS {4}
#define {2}_OUTPUTS {5}

)",
                                 cString(withPlainTimes(title_)), identifier_, macro_,
                                 std::max<std::int64_t>(firmware_.plan.arenaBytes(), 1),
                                 firmware_.program.inputs.size(), firmware_.program.outputs.size());
  for (const auto& [side, ports] :
       {std::pair("INPUT", &firmware_.program.inputs), {"OUTPUT", &firmware_.program.outputs}}) {
    for (std::size_t index = 0; index < ports->size(); ++index)
      text += describePort((*ports)[index], fmt::format("{}_{}_{}", macro_, side, index));
  }
  return text + fmt::format(R"(#ifdef __cplusplus
extern "C" {{
#endif

/* It uses no RAM but the arena and a little stack{1}. */
void {0}_run(void* arena);

#ifdef __cplusplus
}}
#endif

#endif
)",
                            identifier_,
                            firmware_.plan.options.keepsInputs ? "" : ", and may overwrite the inputs");
}

std::string CSource::nameOfArray(const Tensor& array) const {
  return fmt::format("constants{}", arrayNumbers_.at({array.type(), array.bytes()}));
}

std::string CSource::nameOfCall(std::size_t call) const {
  constexpr std::size_t kLongest = 40;
  const NodeId node = firmware_.program.calls[call].node;
  const std::string words = node ? lowerCase(macroWords(model_.labelOf(node))) : "port";
  const std::size_t gap =
      words.size() > kLongest ? std::min(words.find('_', words.size() - kLongest), words.size() - 1) + 1 : 0;
  return fmt::format("layer{}_{}", call, words.substr(gap));
}

std::string CSource::parametersOf(std::size_t call) const {
  const KernelCall& own = firmware_.program.calls[call];
  std::string text =
      own.node ? fmt::format("/* {} {} */\n", model_.node(own.node).opType, cString(model_.labelOf(own.node)))
               : "";
  text += fmt::format("static const struct {} {} = {{\n", own.parameters, nameOfCall(call));
  for (const Field& field : own.fields)
    text += fmt::format("  .{} = {},\n", field.name, field.array ? nameOfArray(*field.array) : field.text);
  return text + "};\n\n";
}

std::string CSource::body(const std::function<std::string(std::size_t)>& after) const {
  std::set<std::string> pointers;
  std::string lines;
  for (std::size_t call = 0; call < firmware_.program.calls.size(); ++call) {
    const KernelCall& own = firmware_.program.calls[call];
    lines += fmt::format("  {}(&{}", own.kernel, nameOfCall(call));
    for (const auto& [view, use, lead] : own.arguments) {
      const bool isFloat = view.type == ElementType::Float32;
      if (use == Argument::Use::Absent) {
        lines += ", NULL";
      } else if (view.storage < 0) {
        lines += fmt::format(", {}{}", nameOfArray(view.constant),
                             view.offset == 0 ? "" : " + " + cText(view.offset));
      } else {
        pointers.insert(isFloat ? "  float* const floats = (float*)arena;\n"
                                : "  int8_t* const bytes = (int8_t*)arena;\n");
        lines += fmt::format(", {} + {}", isFloat ? "floats" : "bytes",
                             firmware_.offsetOf(view) / view.elementBytes());
      }
    }
    lines += ");\n" + after(call);
  }
  return pointers.empty() ? "  (void)arena;\n" : join(pointers, "") + lines;
}

std::string CSource::source() const {
  std::string layers;
  for (std::size_t call = 0; call < firmware_.program.calls.size(); ++call) layers += parametersOf(call);
  layers +=
      fmt::format("void {}_run(void* arena) {{\n{}}}\n", identifier_, body([](std::size_t) { return ""; }));
  std::string text = fmt::format(
      "/* {}, as firmware by Graphwright: the kernels that it needs, its constants, its layers, and {}_run. "
      "*/\n#include \"{}.h\"\n\n"
      "#include <math.h>\n#include <stddef.h>\n#include <string.h>\n\n{}",
      cString(withPlainTimes(title_)), identifier_, stem_, definitionsFor(layers));
  for (const Tensor& array : arrays_) text += arrayText(nameOfArray(array), array);
  return text + '\n' + layers;
}

std::string CSource::selfTest(const NamedTensors& inputs, const NamedTensors& outputs) const {
  std::string arrays;
  std::string lines;
  for (std::size_t index = 0; const FirmwarePort& port : firmware_.program.inputs) {
    arrays += arrayText(fmt::format("input{}", index), inputs.at(model_.value(port.value).name));
    lines += fmt::format("  memcpy((char*)arena + {0}_INPUT_{1}_OFFSET, input{1}, sizeof input{1});\n",
                         macro_, index++);
  }
  lines += fmt::format("  {}_run(arena);\n", identifier_);
  for (std::size_t index = 0; const FirmwarePort& port : firmware_.program.outputs) {
    const Tensor& expected = outputs.at(model_.value(port.value).name);
    double largest = 0;
    for (const double number : toVector<double>(expected)) largest = std::fmax(largest, std::abs(number));
    arrays += arrayText(fmt::format("output{}", index), expected);
    // Another libm, or fused multiply-adds, round floats otherwise.
    const std::string differs = port.type == ElementType::Float32
                                    ? fmt::format("!(fabsf(got[at] - output{}[at]) <= {})", index,
                                                  cText(static_cast<float>(1e-3 * largest)))
                                    : fmt::format("got[at] != output{}[at]", index);
    lines += fmt::format(
        "  {{\n    const {0}* got = (const {0}*)((char*)arena + {1}_OUTPUT_{2}_OFFSET);\n    for (int32_t at "
        "= 0; at < {3}; ++at) wrong += {4};\n  }}\n",
        cTypeOf(port.type), macro_, index++, expected.count(), differs);
  }
  return fmt::format(
      "/* One sample for {0}_run, with what it gave where Graphwright exported it. */\n#include "
      "<math.h>\n#include "
      "<string.h>\n\n#include \"{1}.h\"\n\n{2}\n"
      "/* Gives the number of outputs that are wrong, so 0 if all is well. */\nint32_t {0}_self_test(void* "
      "arena);\n\n"
      "int32_t {0}_self_test(void* arena) {{\n  int32_t wrong = 0;\n{3}  return wrong;\n}}\n",
      identifier_, stem_, arrays, lines);
}

std::string CSource::probe() const {
  const auto dump = [this](std::size_t call) {
    std::string lines;
    for (const Milestone& milestone : firmware_.program.milestones) {
      const auto [low, high] = milestone.view.bytes();
      if (milestone.call == call)
        lines += fmt::format("  fwrite((char*)arena + {}, 1, {}, trace);\n",
                             firmware_.storageOffsets[milestone.view.storage] + low, high - low);
    }
    return lines;
  };
  return fmt::format(R"(#include <stdio.h>
#include <stdlib.h>

#include "{0}.c"

static void runInSteps(void* arena, FILE* trace) {{
{3}}}

int main(int count, char** paths) {{
  void* arena = malloc({2}_ARENA_BYTES);
  void* twin = malloc({2}_ARENA_BYTES);
  FILE* sample = count == 3 ? fopen(paths[1], "rb") : NULL;
  FILE* trace = sample ? fopen(paths[2], "wb") : NULL;
  if (!trace || !arena || !twin || fread(arena, {2}_ARENA_BYTES, 1, sample) != 1) return 1;
  memcpy(twin, arena, {2}_ARENA_BYTES);
  runInSteps(twin, trace);
  {1}_run(arena);
  fwrite(arena, 1, {2}_ARENA_BYTES, trace);
  return fclose(trace) != 0 || memcmp(arena, twin, {2}_ARENA_BYTES) != 0;
}}
)",
                     stem_, identifier_, macro_, body(dump));
}

}  // namespace gw::firmware
