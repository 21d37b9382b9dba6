graphwright_library(project
  SOURCES pipeline.cpp report.cpp
  USES gw_onnx gw_reduce gw_samples
  HIDES nlohmann_json::nlohmann_json)
