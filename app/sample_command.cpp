#include <memory>

#include "app/command.h"
#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "core/samples/samples.h"

namespace gw {

Command sampleCommand() {
  const auto name = std::make_shared<std::string>();
  const auto output = std::make_shared<std::string>();
  return {"sample",
          "Write one of the built-in sample models",
          {{"NAME", name.get(), "",
            join(samples(), ", ", [](const Sample& sample) { return std::string(sample.name); }), true},
           {"-o,--output", output.get(), "OUT.onnx", "Where to write it", true}},
          [name, output](FileGate& gate) {
            const Sample& sample = sampleNamed(*name);
            gate.writes(*output, FileRole::Model);
            saveModel(sample.build(), *output);
          }};
}

}  // namespace gw
