find_package(Qt6 REQUIRED COMPONENTS Test)
set(CMAKE_AUTOMOC ON)
# Test code gains nothing from optimisation, and compiles in half the time without it.
add_compile_options(-O0)

add_library(gw_test_support STATIC
  support/deep_model.cpp support/graph_text.cpp support/models.cpp support/random_graphs.cpp)
target_link_libraries(gw_test_support PUBLIC gw_project gw_layout gw_schedule gw_train Qt6::Test)
target_compile_definitions(gw_test_support PUBLIC GRAPHWRIGHT_STORED_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/stored")

add_library(gw_window_support STATIC support/graph_driver.cpp support/window_driver.cpp)
target_link_libraries(gw_window_support PUBLIC gw_test_support gw_ui)

# graphwright_tests(LIBRARY PATH...) makes a test program from each PATH_test.cpp.
function(graphwright_tests library)
  foreach(path IN LISTS ARGN)
    string(REPLACE "/" "_" name ${path})
    add_executable(${name}_test ${path}_test.cpp)
    target_link_libraries(${name}_test PRIVATE ${library})
    add_test(NAME ${path} COMMAND ${name}_test)
    set_tests_properties(${path} PROPERTIES ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QT_QPA_PLATFORMTHEME=" TIMEOUT 300)
  endforeach()
endfunction()

graphwright_tests(gw_test_support
  core/base/base core/graph/dim core/onnx/round_trip core/onnx/bad_files core/ops/operators
  core/reduce/engine core/reduce/rules core/reduce/patterns core/reduce/shape_rules core/reduce/weight_rules
  core/reduce/properties core/layout/layout core/layout/groups core/schedule/schedule core/schedule/files
  core/memory/packing core/memory/planner core/run/arena_run core/run/values_provider
  core/run/conformance core/run/executor core/run/verification core/project/extraction core/project/inspection
  core/project/project core/project/stored_formats core/project/limits
  core/data/data core/train/gradients core/train/server core/train/training core/train/updater core/train/words
  app/command_line app/training_commands app/installation)
graphwright_tests(gw_window_support
  ui/shell ui/graph_workspace ui/graph_view ui/rewrite_control ui/analysis ui/memory_workspace ui/schedule_workspace
  ui/train_workspace ui/project)

target_link_libraries(core_onnx_round_trip_test PRIVATE onnx_proto)
set(GRAPHWRIGHT_ONNX_CASES /usr/share/libonnx-testdata/data CACHE PATH "ONNX's backend test data")
target_compile_definitions(core_run_conformance_test PRIVATE GRAPHWRIGHT_ONNX_CASES="${GRAPHWRIGHT_ONNX_CASES}")
target_link_libraries(core_run_conformance_test PRIVATE onnx_proto)
target_link_libraries(core_run_executor_test PRIVATE gw_kernels)
target_link_libraries(core_train_updater_test PRIVATE gw_kernels)

add_library(gw_fuzz_targets STATIC fuzz/graph_mutation.cpp fuzz/targets.cpp)
target_link_libraries(gw_fuzz_targets PUBLIC gw_test_support onnx_proto)
graphwright_tests(gw_fuzz_targets fuzz/mutation)
if(GRAPHWRIGHT_FUZZ)
  add_executable(fuzzer fuzz/fuzzer.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT fuzz/fuzzer.cpp) # So that it is linted, and keeps compiling.
endif()
target_link_libraries(fuzzer PRIVATE gw_fuzz_targets)
target_compile_definitions(fuzzer PRIVATE GRAPHWRIGHT_ONNX_CASES="${GRAPHWRIGHT_ONNX_CASES}")

# The same cases again, with the loader kept from the wider kernels.
foreach(path IN ITEMS core/run/conformance core/run/executor core/train/gradients core/train/updater core/train/words)
  string(REPLACE "/" "_" name ${path})
  foreach(limit IN ITEMS "avx2:-AVX512F" "baseline:-AVX512F,-AVX2")
    string(REPLACE ":" ";" limit ${limit})
    list(POP_FRONT limit level)
    add_test(NAME ${path}/${level} COMMAND ${name}_test)
    set_tests_properties(${path}/${level} PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=${limit})
  endforeach()
endforeach()

target_link_libraries(app_training_commands_test PRIVATE Qt6::Gui)
add_dependencies(app_training_commands_test graphwright)
add_dependencies(app_command_line_test graphwright)
add_dependencies(app_installation_test graphwright)

add_executable(engine_timer benchmarks/engine_timer.cpp)
target_link_libraries(engine_timer PRIVATE gw_onnx gw_run gw_kernels)
add_executable(view_speed benchmarks/view_speed.cpp)
target_link_libraries(view_speed PRIVATE gw_test_support gw_ui)
add_executable(schedule_speed benchmarks/schedule_speed.cpp)
target_link_libraries(schedule_speed PRIVATE gw_ui Qt6::Test)
add_executable(chart_cost benchmarks/chart_cost.cpp)
target_link_libraries(chart_cost PRIVATE gw_ui)
