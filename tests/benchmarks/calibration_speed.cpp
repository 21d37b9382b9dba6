// Prints how many samples calibration took, and its seconds with preparing the model. deployment.py runs it.
// Usage: calibration_speed MODEL DATA

#include <fmt/format.h>

#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/onnx/model_file.h"
#include "core/quantize/calibration.h"
#include "core/quantize/conversion.h"

int main(int count, char** paths) {
  if (count != 3) return 2;
  const gw::Stopwatch watch;
  const gw::Convertible model(gw::loadModel(paths[1]), {.data = gw::DataSource{paths[2]}});
  const gw::SampleSet samples(model.raised.model, model.settings, {}, {});
  gw::calibrate(model.raised.model, model.facts, model.layers, samples, gw::availableThreads());
  fmt::print("{} {}\n", samples.calibrating.size() * samples.calibrating.front().size(), watch.seconds());
}
