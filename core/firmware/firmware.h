#pragma once

#include "core/firmware/program.h"
#include "core/memory/plan.h"
#include "core/ops/fact_table.h"

namespace gw::firmware {

/// A program whose tensors have their places.
struct Firmware {
  static constexpr std::int64_t kAlignment = 4;

  /// Of the options, the placement counts, and whether nodes are reordered and inputs kept. The result has
  /// passed the verifier. Throws as `lower` does.
  Firmware(const Model& model, const FactTable& facts, const PlanOptions& options,
           const Progress& progress = {});

  /// In the arena, of a view's first element.
  std::int64_t offsetOf(const View& view) const {
    return storageOffsets[view.storage] + view.offset * view.elementBytes();
  }

  Program program;
  /// A step is a call.
  Plan plan;
  Ints storageOffsets;
};

/// Replays the calls byte by byte, and gives the first fault in words: an input that was overwritten, or a
/// result that lies closer to one than its kernel's lead.
std::optional<std::string> faultIn(const Firmware& firmware);

}  // namespace gw::firmware
