find_library(CSV_LIBRARY csv REQUIRED)
# libzip's own CMake files fail unless its command-line tools are installed too.
find_library(ZIP_LIBRARY zip REQUIRED)
graphwright_library(base
  SOURCES atomic_file.cpp json.cpp json_fields.cpp mapped_file.cpp parallel.cpp table.cpp text.cpp zip_archive.cpp
  USES fmt::fmt Threads::Threads
  HIDES ${CSV_LIBRARY} ${ZIP_LIBRARY} nlohmann_json::nlohmann_json)
