#pragma once

#include <span>
#include <string_view>

#include "core/graph/model.h"

namespace gw {

/// A small model with seeded weights, written the way an exporter would write it.
struct Sample {
  std::string_view name;
  std::string_view title;
  std::string_view description;
  Model (*build)();
};

std::span<const Sample> samples();

/// Throws a usage error that lists the names.
const Sample& sampleNamed(std::string_view name);

}  // namespace gw
