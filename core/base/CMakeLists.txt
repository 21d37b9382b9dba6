find_library(CSV_LIBRARY csv REQUIRED)
graphwright_library(base
  SOURCES atomic_file.cpp mapped_file.cpp parallel.cpp table.cpp text.cpp
  USES fmt::fmt Threads::Threads
  HIDES ${CSV_LIBRARY})
