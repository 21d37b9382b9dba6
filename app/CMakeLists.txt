add_executable(graphwright
  compare_command.cpp embed_command.cpp engine_arguments.cpp main.cpp memory_command.cpp reduce_command.cpp render_command.cpp
  rules_command.cpp run_command.cpp sample_command.cpp schedule_command.cpp train_command.cpp
  training_arguments.cpp window.cpp)
target_link_libraries(graphwright PRIVATE gw_ui CLI11::CLI11)
target_compile_definitions(graphwright PRIVATE GRAPHWRIGHT_VERSION="${PROJECT_VERSION}")
set_target_properties(graphwright PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
