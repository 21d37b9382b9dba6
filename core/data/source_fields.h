#pragma once

#include "core/base/json_fields.h"
#include "core/data/dataset.h"

namespace gw {

/// All but the path, as checkpoints and projects store it.
inline void describeReading(JsonFields& fields, DataSource& source) {
  fields.value("target", source.target);
  fields.value("drop", source.columns.dropped);
  fields.value("features", source.columns.kept);
  fields.value("categorical", source.columns.categorical);
  fields.value("numeric", source.columns.numeric);
  fields.value("sample_shape", source.sampleShape);
  elementCount(source.sampleShape);
}

}  // namespace gw
