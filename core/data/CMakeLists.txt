find_package(ZLIB REQUIRED)
graphwright_library(data
  SOURCES built_in.cpp corpus.cpp dataset.cpp idx_reader.cpp image_folder.cpp table_reader.cpp
  USES gw_tensor
  HIDES ZLIB::ZLIB nlohmann_json::nlohmann_json)
