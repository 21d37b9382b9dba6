# No Qt here. Each library uses only those above it.
set(json nlohmann_json::nlohmann_json)
graphwright_library(base USES fmt::fmt Threads::Threads HIDES ${CSV_LIBRARY} ${ZIP_LIBRARY} ${json})
graphwright_library(tensor USES gw_base HIDES Eigen3::Eigen)
add_subdirectory(kernels)
graphwright_library(graph USES gw_tensor)
graphwright_library(ops USES gw_graph HIDES gw_kernels Eigen3::Eigen ${RE2_LIBRARY})
graphwright_library(tflite LIGHT USES gw_ops HIDES tflite_schema)
graphwright_library(onnx USES gw_graph HIDES gw_tflite onnx_proto)
graphwright_library(reduce USES gw_ops)
graphwright_library(memory USES gw_tflite HIDES ${json})
graphwright_library(fused USES gw_memory HIDES gw_kernels)
graphwright_library(run USES gw_fused gw_reduce)
graphwright_library(fit LIGHT USES gw_run)
graphwright_library(firmware LIGHT USES gw_run firmware_kernels)
graphwright_library(edit LIGHT USES gw_onnx gw_run HIDES ${json})
graphwright_library(layout USES gw_ops gw_onnx HIDES ${json})
graphwright_library(schedule LIGHT USES gw_base HIDES Eigen3::Eigen ${json})
graphwright_library(data USES gw_graph HIDES ZLIB::ZLIB ${json})
graphwright_library(train EXCEPT mpi_calls.cpp USES gw_data gw_edit gw_schedule
                    HIDES gw_kernels ${json} ${CMAKE_DL_LIBS})
graphwright_library(quantize USES gw_train HIDES Eigen3::Eigen ZLIB::ZLIB ${json})
graphwright_library(samples LIGHT USES gw_graph)
graphwright_library(compare LIGHT USES gw_reduce)
graphwright_library(extraction LIGHT USES gw_ops)
graphwright_library(search LIGHT USES gw_ops)
graphwright_library(stages LIGHT USES gw_compare gw_firmware gw_fit gw_quantize gw_samples HIDES ${json})
graphwright_library(pictures LIGHT USES gw_layout gw_stages)
graphwright_library(project LIGHT USES gw_stages gw_train HIDES ${json})

# The firmware's kernels are compiled for their leads and their tests, and embedded as the text that is exported.
file(GLOB firmware_kernels CONFIGURE_DEPENDS firmware/kernels/*.c)
add_library(firmware_kernels STATIC ${firmware_kernels})
set_target_properties(firmware_kernels PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF UNITY_BUILD OFF)
foreach(kernel IN ITEMS ${CMAKE_CURRENT_SOURCE_DIR}/firmware/kernels/kernels.h ${firmware_kernels})
  file(READ ${kernel} text)
  string(APPEND KERNEL_SOURCES "${text}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel})
endforeach()
configure_file(firmware/kernel_sources.cpp.in kernel_sources.cpp @ONLY)
target_sources(gw_firmware PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernel_sources.cpp)

# It is generated while configuring, so that nothing has to wait for it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tflite/schema.fbs)
execute_process(COMMAND ${FLATC} --cpp --scoped-enums -o ${PROJECT_BINARY_DIR}/flatc ${CMAKE_CURRENT_SOURCE_DIR}/tflite/schema.fbs
                COMMAND_ERROR_IS_FATAL ANY)
configure_file(${PROJECT_BINARY_DIR}/flatc/schema_generated.h ${PROJECT_BINARY_DIR}/generated/schema_generated.h COPYONLY)
add_library(tflite_schema INTERFACE)
target_include_directories(tflite_schema SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)

add_library(gw_core INTERFACE)
target_link_libraries(gw_core INTERFACE gw_extraction gw_pictures gw_project gw_search)

# It lies beside the kernels, where the program's run path finds it.
if(MPI_CXX_FOUND)
  add_library(graphwright_mpi MODULE train/server/mpi_calls.cpp)
  target_link_libraries(graphwright_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(graphwright_mpi PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GRAPHWRIGHT_LIBRARIES}
    UNITY_BUILD OFF)
  add_dependencies(gw_kernels graphwright_mpi)
endif()
