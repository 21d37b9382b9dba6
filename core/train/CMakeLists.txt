graphwright_library(train
  SOURCES batch_runner.cpp batching.cpp checkpoint.cpp feed.cpp forward_graph.cpp metrics.cpp metrics_file.cpp
          model_making.cpp rate_range.cpp settings.cpp steered_run.cpp steered_schedules.cpp targets.cpp task.cpp
          trainable_model.cpp trainer.cpp training_graph.cpp training_loop.cpp updater.cpp weight_roles.cpp
          gradient/attention_rules.cpp gradient/differentiate.cpp gradient/elementwise_rules.cpp
          gradient/layer_rules.cpp
          gradient/movement_rules.cpp gradient/normalization_rules.cpp gradient/reduction_rules.cpp gradient/tape.cpp
          server/backpropagation_driver.cpp server/clipboard.cpp server/evaluation_driver.cpp
          server/mpi_transport.cpp server/parameter_updates.cpp server/threshold_encoding.cpp
          server/trainer_provider.cpp server/training_driver.cpp server/transport.cpp server/word_drivers.cpp
          server/worker_group.cpp words/embedding_loop.cpp words/embedding_task.cpp words/word_vectors.cpp
  USES gw_data gw_onnx gw_run gw_schedule
  HIDES gw_kernels nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# It lies beside the kernels, where the program's run path finds it.
if(MPI_CXX_FOUND)
  add_library(graphwright_mpi MODULE server/mpi_calls.cpp)
  target_link_libraries(graphwright_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(graphwright_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_dependencies(gw_train graphwright_mpi)
endif()
