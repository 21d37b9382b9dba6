graphwright_library(schedule
  SOURCES code_export.cpp dl4j.cpp editing.cpp handles.cpp json_document.cpp kind.cpp nd4j_json.cpp point_table.cpp
          presets.cpp pytorch_json.cpp schedule.cpp schedule_file.cpp set_json.cpp trace.cpp
          kinds/drawn.cpp kinds/nd4j.cpp kinds/pytorch.cpp kinds/transformers.cpp
  USES gw_base
  HIDES nlohmann_json::nlohmann_json)
