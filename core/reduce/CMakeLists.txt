graphwright_library(reduce
  SOURCES class_reducer_table.cpp driver.cpp journal.cpp objections.cpp optimizer_set.cpp pattern.cpp provenance.cpp
          replacement.cpp rewriter.cpp rule.cpp
          rules/axis_order.cpp rules/chains.cpp rules/dead_code.cpp rules/duplicates.cpp rules/folding.cpp
          rules/fusion.cpp rules/identities.cpp rules/inlining.cpp rules/layers.cpp rules/layouts.cpp
          rules/linear_layer.cpp
          rules/operands.cpp rules/reshape_plan.cpp rules/scales.cpp rules/sequences.cpp rules/sizes.cpp
          rules/slices.cpp rules/standard_sets.cpp rules/transpose_region.cpp
  USES gw_ops)
