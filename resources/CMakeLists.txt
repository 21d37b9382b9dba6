# What `cmake --install` puts in place, and the Debian packages that CPack makes of it.
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
cmake_path(SET private_libraries NORMALIZE ${CMAKE_INSTALL_BINDIR}/../${GRAPHWRIGHT_LIBRARIES})

install(TARGETS graphwright)
install(TARGETS gw_kernels DESTINATION ${private_libraries})
if(TARGET gw_kernels_avx2)
  install(TARGETS gw_kernels_avx2 DESTINATION ${private_libraries}/glibc-hwcaps/x86-64-v3)
  install(TARGETS gw_kernels_avx512 DESTINATION ${private_libraries}/glibc-hwcaps/x86-64-v4)
endif()
if(TARGET graphwright_mpi)
  install(TARGETS graphwright_mpi DESTINATION ${private_libraries} COMPONENT mpi)
  install(FILES linux/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/graphwright-mpi COMPONENT mpi)
endif()

set(manual_page ${CMAKE_CURRENT_BINARY_DIR}/graphwright.1.gz)
add_custom_command(OUTPUT ${manual_page} DEPENDS linux/graphwright.1
  COMMAND gzip -9nc ${CMAKE_CURRENT_SOURCE_DIR}/linux/graphwright.1 > ${manual_page})
add_custom_target(manual_page DEPENDS ${manual_page})
add_dependencies(graphwright manual_page)

set(documents ${CMAKE_INSTALL_DATADIR}/doc/graphwright)
install(FILES ${manual_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES linux/graphwright.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES linux/graphwright.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(FILES icons/graphwright.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES linux/copyright ../README.md DESTINATION ${documents})
install(DIRECTORY ../docs DESTINATION ${documents})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Graphwright project <graphwright@example.invalid>" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "workbench for people who ship neural networks")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# MPI has a package of its own, so that one worker in one process needs none of it.
set(CPACK_DEB_COMPONENT_INSTALL ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME graphwright)
# Qt loads its platforms at run time, where no linker sees them.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core")
# Firmware is exported without a C compiler too, but is then not verified.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "qt6-wayland, gcc | c-compiler, libc6-dev")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "graphwright-mpi, dataset-fashion-mnist")
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "Graphwright edits, reduces and quantizes ONNX and TensorFlow Lite models, shows
every change and checks the outputs. It fits a model into a memory budget,
writes it as C for a microcontroller, draws learning-rate schedules and trains
with them, in one window or from the command line.")

set(CPACK_DEBIAN_MPI_PACKAGE_NAME graphwright-mpi)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "graphwright (= ${PROJECT_VERSION}), openmpi-bin")
set(CPACK_DEBIAN_MPI_DESCRIPTION "This package lets Graphwright train across machines, with one worker for each
process that mpirun starts.")
include(CPack)
