# glibc's loader prefers a copy under glibc-hwcaps/LEVEL when the processor has that level.
function(graphwright_kernels target folder)
  add_library(${target} SHARED channel_loops.cpp layer_product.cpp winograd.cpp
                               matrix_product.cpp sparse_product.cpp updates.cpp vector_loops.cpp window_loops.cpp word_frames.cpp)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_precompile_headers(${target} PRIVATE <Eigen/Core>)
  # GCC 12 finds uninitialised values inside its own AVX-512 intrinsics.
  target_compile_options(${target} PRIVATE -O3 -fno-math-errno -fno-trapping-math -Wno-maybe-uninitialized -Wno-uninitialized ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME graphwright_kernels
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GRAPHWRIGHT_LIBRARIES}/${folder}
    CXX_VISIBILITY_PRESET hidden
    UNITY_BUILD OFF) # What the compiler inlines, and so their speed, must not depend on their neighbours.
endfunction()

# Exact roots and quotients would be most of an update's time; the estimates are refined to within a few ulps.
set_source_files_properties(updates.cpp PROPERTIES COMPILE_OPTIONS "-funsafe-math-optimizations;-ffinite-math-only"
                            SKIP_PRECOMPILE_HEADERS ON)

graphwright_kernels(gw_kernels "")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  graphwright_kernels(gw_kernels_avx2 glibc-hwcaps/x86-64-v3 -march=x86-64-v3)
  graphwright_kernels(gw_kernels_avx512 glibc-hwcaps/x86-64-v4 -march=x86-64-v4 -mprefer-vector-width=512)
  add_dependencies(gw_kernels gw_kernels_avx2 gw_kernels_avx512)
  set_target_properties(gw_kernels_avx2 gw_kernels_avx512 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
