#include "ui/shell/tours.h"

#include <QObject>

namespace gw {
namespace {

Recipe takingPixels() {
  return {.edits = {
              {"input-shape", {{"input", "image"}, {"shape", "1, 3, 64, 64"}}},
              {"image-input", {{"input", "image"}, {"mean", "0.5, 0.5, 0.5"}, {"std", "0.25, 0.25, 0.25"}}}}};
}

Recipe quantizedOnDrawings() {
  return {.quantize = {.isOn = true, .settings = {.data = DataSource()}}};
}

Recipe fittedTo(std::int64_t bytes) {
  return {.memory = {.budget = bytes, .shownBeside = Alternative::OtherModel}, .capacity = bytes};
}

Recipe asFirmwareIn(std::int64_t bytes) {
  Recipe recipe = quantizedOnDrawings();
  recipe.quantize.settings.hasIntegerPorts = true;
  recipe.bindings.dims = {{"batch", 1}};
  recipe.memory = {.options = {.runtime = RuntimeKind::Firmware}, .budget = bytes};
  return recipe;
}

}  // namespace

const std::vector<Tour>& tours() {
  static const std::vector<Tour> kTours{{"editTour",
                                         QObject::tr("Edit"),
                                         QObject::tr("A CNN made to take the pixels of a larger picture."),
                                         {{.sample = "residual_cnn"}, takingPixels()}},
                                        {"quantizeTour",
                                         QObject::tr("Quantize"),
                                         QObject::tr("int8, with what each layer costs shown in colour."),
                                         {{.sample = "residual_cnn"}, quantizedOnDrawings()}},
                                        {"fitTour",
                                         QObject::tr("Fit a budget"),
                                         QObject::tr("The same outputs, computed in stripes within 12 KiB."),
                                         {{.sample = "channels_last_cnn"}, fittedTo(12 << 10)}},
                                        {"firmwareTour",
                                         QObject::tr("Make firmware"),
                                         QObject::tr("int8 in 40 KiB of RAM, ready to export as C."),
                                         {{.sample = "residual_cnn"}, asFirmwareIn(40 << 10)}}};
  return kTours;
}

}  // namespace gw
