graphwright_library(ops
  SOURCES call.cpp execution.cpp fact_table.cpp inference.cpp input_names.cpp operator_class.cpp registry.cpp
          families/activations.cpp families/arithmetic.cpp families/classified.cpp families/conversion.cpp
          families/convolution.cpp families/element_rule.cpp families/gather.cpp families/generators.cpp
          families/logic.cpp families/math.cpp families/matrix_products.cpp families/movement.cpp
          families/normalization.cpp families/pooling.cpp families/reshaping.cpp families/slice.cpp
          families/window.cpp
  USES gw_graph)
