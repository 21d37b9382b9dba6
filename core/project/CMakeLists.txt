graphwright_library(project
  SOURCES analysis.cpp extraction.cpp memory_study.cpp model_difference.cpp pairing.cpp pictures.cpp
          pipeline.cpp report.cpp search.cpp stage.cpp
  USES gw_layout gw_onnx gw_run gw_samples
  HIDES nlohmann_json::nlohmann_json)
