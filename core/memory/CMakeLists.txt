graphwright_library(memory
  SOURCES buffer.cpp buffer_list.cpp exact_search.cpp first_fit.cpp lifetimes.cpp memory_map.cpp ordering.cpp
          packing.cpp plan.cpp plan_export.cpp planner.cpp sections.cpp verifier.cpp window_order.cpp
  USES gw_ops
  HIDES nlohmann_json::nlohmann_json)
