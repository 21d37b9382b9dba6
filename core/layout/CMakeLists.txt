graphwright_library(layout
  SOURCES correspondence.cpp drawing.cpp geometry_json.cpp groups.cpp layering.cpp layout.cpp navigation.cpp
          ordering.cpp outline.cpp overlay.cpp placement.cpp scope.cpp trunks.cpp
  USES gw_ops gw_onnx
  HIDES nlohmann_json::nlohmann_json)
