graphwright_library(ops
  SOURCES call.cpp call_frame.cpp descriptions.cpp execution.cpp fact_table.cpp inference.cpp input_names.cpp operator_class.cpp
          registry.cpp families/activations.cpp families/arithmetic.cpp families/attention.cpp
          families/classified.cpp families/compose.cpp families/control_flow.cpp families/conversion.cpp
          families/convolution.cpp families/einsum.cpp families/element_rule.cpp families/gather.cpp
          families/generators.cpp families/logic.cpp families/losses.cpp families/math.cpp
          families/matrix_products.cpp families/ml_features.cpp families/ml_models.cpp families/movement.cpp
          families/normalization.cpp families/pooling.cpp families/quantization.cpp families/random.cpp
          families/rearranging.cpp families/recurrent.cpp families/reductions.cpp families/resize.cpp
          families/reshaping.cpp families/selection.cpp families/signal.cpp families/slice.cpp families/window.cpp
          families/window_scan.cpp
          families/point_sampling.cpp families/sequences.cpp
          families/activation_gradients.cpp families/direct_convolution.cpp families/filter_gradients.cpp families/layer_gradients.cpp
          families/training_losses.cpp
  USES gw_graph
  HIDES gw_kernels Eigen3::Eigen)
