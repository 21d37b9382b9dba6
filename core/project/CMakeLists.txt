graphwright_library(project
  SOURCES analysis.cpp extraction.cpp pipeline.cpp report.cpp stage.cpp
  USES gw_onnx gw_run gw_samples
  HIDES nlohmann_json::nlohmann_json)
