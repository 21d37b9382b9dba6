add_executable(graphwright)
graphwright_sources(graphwright .)
target_link_libraries(graphwright PRIVATE gw_ui CLI11::CLI11)
target_compile_definitions(graphwright PRIVATE GRAPHWRIGHT_VERSION="${PROJECT_VERSION}")
file(CREATE_LINK bin/graphwright ${PROJECT_BINARY_DIR}/graphwright SYMBOLIC)
target_compile_options(graphwright PRIVATE $<$<CONFIG:Release>:-Og>) # Mostly CLI11, which runs once.
