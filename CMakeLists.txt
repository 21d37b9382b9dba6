cmake_minimum_required(VERSION 3.25)
project(Graphwright VERSION 0.2.0 LANGUAGES C CXX)

option(GRAPHWRIGHT_WERROR "Switch on the strict warnings, as errors" OFF)
option(GRAPHWRIGHT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GRAPHWRIGHT_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(GRAPHWRIGHT_FUZZ "Build for libFuzzer, with Clang" OFF)
option(BUILD_TESTING "Build the tests" ON)
option(CMAKE_UNITY_BUILD "Compile the sources of each folder together" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build is laid out like an installation, so that one run path serves both. CMake would otherwise pad it
# with empty entries, which make the loader search the current folder.
set(GRAPHWRIGHT_LIBRARIES lib/graphwright)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH $ORIGIN/../${GRAPHWRIGHT_LIBRARIES})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let two checkouts share one cache. The rest lets it keep precompiled headers, hash each of them
  # once, and leave preprocessing to the compiler.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_INODECACHE=1 CCACHE_DEPEND=1 ${CCACHE})
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg DBus)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Protobuf REQUIRED) # ONNX's package file fails unless this comes first.
find_package(ONNX REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_program(FLATC flatc REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED) # libzip's own CMake files fail unless its tools are installed too.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX) # Only for training across machines.

if(GRAPHWRIGHT_WERROR)
  add_compile_options(-Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                      "$<$<COMPILE_LANGUAGE:CXX>:-Wold-style-cast;-Wnon-virtual-dtor;-Woverloaded-virtual>"
                      -Wno-missing-field-initializers)
endif()
# In a batch, GCC takes each source for a header, where private types would be a mistake.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
# GCC's garbage collector otherwise takes a tenth of the time. This way it waits for a gigabyte.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=524288>)
if(GRAPHWRIGHT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # GCC's sanitizer calls dlopen in the program's place, and so sees only the older kind of run path.
  add_link_options(-fsanitize=address,undefined LINKER:--disable-new-dtags)
endif()
if(GRAPHWRIGHT_SANITIZE_THREADS)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
if(GRAPHWRIGHT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
include_directories(${PROJECT_SOURCE_DIR})

set(GRAPHWRIGHT_BATCH_NOTE "// NOLINTNEXTLINE(bugprone-suspicious-include): a batch includes its sources")
# For code that waits on the user or on other libraries, and compiles a third faster this way.
set(GRAPHWRIGHT_LIGHT_OPTIMIZATION $<$<CONFIG:Release>:-O1>)

# graphwright_sources(TARGET FOLDER [EXCLUDED_REGEX]) adds everything under a folder. Most of a source's time goes
# into the same headers, so each subfolder is compiled as one batch: private names must differ within it.
function(graphwright_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp ${folder}/*.h)
  if(ARGN)
    list(FILTER sources EXCLUDE REGEX ${ARGN})
  endif()
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH batch)
    string(MAKE_C_IDENTIFIER "_${batch}" batch)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${batch})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE ${GRAPHWRIGHT_BATCH_NOTE})
endfunction()

set(GRAPHWRIGHT_COMMON_HEADERS <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric>
    <optional> <ranges> <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector> <core/base/text.h> <core/ops/fact_table.h>)

# graphwright_precompile(TARGET GROUP [HEADERS...]) parses the common headers, and any others, once for all the targets
# of a group, which must have the same options. The lint goes without them, and so finds a missing include.
function(graphwright_precompile target group)
  get_property(first GLOBAL PROPERTY graphwright_${group})
  if(first)
    target_precompile_headers(${target} REUSE_FROM ${first})
  else()
    set_property(GLOBAL PROPERTY graphwright_${group} ${target})
    target_precompile_headers(${target} PRIVATE ${GRAPHWRIGHT_COMMON_HEADERS} ${ARGN})
  endif()
endfunction()

# graphwright_library(FOLDER [LIGHT] [EXCEPT regex] [USES public...] [HIDES private...]) defines gw_FOLDER.
function(graphwright_library folder)
  cmake_parse_arguments(ARG "LIGHT" "EXCEPT" "USES;HIDES" ${ARGN})
  add_library(gw_${folder} STATIC)
  graphwright_sources(gw_${folder} ${folder} ${ARG_EXCEPT})
  target_link_libraries(gw_${folder} PUBLIC ${ARG_USES} PRIVATE ${ARG_HIDES})
  if(ARG_LIGHT)
    target_compile_options(gw_${folder} PRIVATE ${GRAPHWRIGHT_LIGHT_OPTIMIZATION})
  endif()
  graphwright_precompile(gw_${folder} light_${ARG_LIGHT})
endfunction()

# Static libraries need nothing built before them, so the compiler never waits for the linker.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(resources)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
