graphwright_library(project
  SOURCES analysis.cpp extraction.cpp memory_study.cpp model_choices.cpp model_difference.cpp pairing.cpp
          pictures.cpp pipeline.cpp project_file.cpp project_json.cpp report.cpp search.cpp stage.cpp
  USES gw_layout gw_onnx gw_run gw_samples gw_train
  HIDES nlohmann_json::nlohmann_json)
