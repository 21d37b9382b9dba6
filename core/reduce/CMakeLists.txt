graphwright_library(reduce
  SOURCES class_reducer_table.cpp driver.cpp journal.cpp optimizer_set.cpp provenance.cpp rewriter.cpp rule.cpp
          rules/chains.cpp rules/dead_code.cpp rules/duplicates.cpp rules/folding.cpp rules/functions.cpp
          rules/fusion.cpp rules/identities.cpp rules/standard_sets.cpp
  USES gw_ops
  HIDES Eigen3::Eigen)
