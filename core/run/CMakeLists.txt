graphwright_library(run
  SOURCES arena_run.cpp cost.cpp difference.cpp executor.cpp trial_inputs.cpp values_provider.cpp verification.cpp
  USES gw_memory gw_reduce)
