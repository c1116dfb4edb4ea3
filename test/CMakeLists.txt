add_subdirectory(cuda-on-cpu)

find_package(GTest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(warpfit-unit-tests ${unit_sources})
target_link_libraries(warpfit-unit-tests PRIVATE
  warpfitFrontend warpfitTrace warpfit-runtime-cpu GTest::gtest_main)
target_compile_definitions(warpfit-unit-tests PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
set_target_properties(warpfit-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)

foreach(suite lit unit)
  configure_file(lit.site.cfg.py.in ${suite}/lit.site.cfg.py @ONLY)
endforeach()

find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_custom_target(check
  COMMAND ${LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}/lit ${CMAKE_CURRENT_BINARY_DIR}/unit
  DEPENDS warpfit-lsp warpfit-nvcc cuda-on-cpu warpfit-unit-tests USES_TERMINAL)
