graphwright_library(schedule
  SOURCES map_schedule.cpp nd4j_json.cpp
  USES gw_base
  HIDES nlohmann_json::nlohmann_json)
