find_package(Qt6 REQUIRED COMPONENTS Test)
set(GRAPHWRIGHT_ONNX_CASES /usr/share/libonnx-testdata/data CACHE PATH "ONNX's backend test data")
# Test code gains nothing from optimisation, and compiles in half the time without it.
add_compile_options(-O0)

add_library(gw_support STATIC)
target_link_libraries(gw_support PUBLIC gw_ui gw_kernels onnx_proto tflite_schema Qt6::Test)
graphwright_precompile(gw_support tests <QTest>)
graphwright_sources(gw_support support)
graphwright_sources(gw_support fuzz "fuzzer.cpp|_test.cpp")
target_compile_definitions(gw_support PUBLIC
  GRAPHWRIGHT_STORED_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/stored" GRAPHWRIGHT_ONNX_CASES="${GRAPHWRIGHT_ONNX_CASES}")

# Each PATH_test.cpp is a suite, which `build/bin/suites PATH` runs alone.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
add_executable(suites main.cpp ${suites})
set_target_properties(suites PROPERTIES AUTOMOC ON UNITY_BUILD_BATCH_SIZE 10
  UNITY_BUILD_CODE_BEFORE_INCLUDE ${GRAPHWRIGHT_BATCH_NOTE})
target_link_libraries(suites PRIVATE gw_support)
graphwright_precompile(suites tests)
add_dependencies(suites graphwright)

list(TRANSFORM suites REPLACE "_test.cpp$" "")
foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND suites ${suite})
  set_tests_properties(${suite} PROPERTIES TIMEOUT 600)
endforeach()

# The same cases again, with the loader kept from the wider kernels.
foreach(suite IN ITEMS core/run/conformance core/run/fused_engine core/run/executor core/train/gradients core/train/updater core/train/words)
  foreach(limit IN ITEMS "avx2:-AVX512F" "baseline:-AVX512F,-AVX2")
    string(REPLACE ":" ";" limit ${limit})
    list(POP_FRONT limit level)
    add_test(NAME ${suite}/${level} COMMAND suites ${suite})
    set_tests_properties(${suite}/${level} PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=${limit})
  endforeach()
endforeach()

# These are built only by name. The lint keeps them compiling.
set(CMAKE_UNITY_BUILD OFF)
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE gw_support)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

file(GLOB benchmarks CONFIGURE_DEPENDS benchmarks/*.cpp)
foreach(source IN LISTS benchmarks)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE gw_support)
endforeach()
