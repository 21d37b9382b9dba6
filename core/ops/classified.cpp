// Standard operators that have neither a shape rule nor a kernel. Knowing that they are standard is enough to
// colour them, merge duplicates and remove unused ones.

#include "core/ops/families.h"

namespace gw {

void addClassified(OperatorRegistry& ops) {
  Family{ops}.add("ImageDecoder", {20},
                  {.bases = {&classes::kOperator}, .attributes = "pixel_format = 'RGB'"});
  const Family onMaps{ops, {.bases = {&classes::kClassicalMl}}, kMlDomain};
  onMaps.add("CastMap", {1}, {.attributes = "cast_to = 'TO_FLOAT', map_form = 'DENSE', max_map = 1"});
  onMaps.add("DictVectorizer", {1}, {.attributes = "int64_vocabulary: ints?, string_vocabulary: strings?"});
}

}  // namespace gw
