graphwright_library(base
  SOURCES atomic_file.cpp mapped_file.cpp parallel.cpp text.cpp
  USES fmt::fmt Threads::Threads)
