graphwright_library(run
  SOURCES cost.cpp difference.cpp executor.cpp trial_inputs.cpp verification.cpp
  USES gw_reduce)
