#pragma once

#include "core/quantize/conversion.h"
#include "core/quantize/samples.h"

namespace gw {

/// Calibrates, measures what each layer costs, and then the choices that follow from that ranking.
QuantizationStudy studyQuantization(const Convertible& model, const SampleSet& samples, int threads,
                                    const Progress& progress = {});

/// Differs between two models unless their nodes and weights are the same.
std::uint64_t fingerprintOf(const Model& model);

/// Converts all layers but those that the options and the study keep in float, which are its near misses.
Derivation quantize(const Convertible& model, const QuantizationStudy& study, const QuantizeOptions& options);

/// The name that options know a layer by.
std::string layerNameOf(const Model& model, NodeId node);

}  // namespace gw
