# What `warpfit profile` needs. None of it uses LLVM.
add_executable(warpfit-front Main.cpp Profile.cpp Times.cpp)
set_target_properties(warpfit-front PROPERTIES OUTPUT_NAME warpfit)
target_link_libraries(warpfit-front PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS warpfit-front DESTINATION bin COMPONENT profile)

# Without CUPTI's headers, everything but `profile` and `tune` still works.
find_path(CUPTI_INCLUDE cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
          ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
if(CUPTI_INCLUDE)
  find_package(Threads REQUIRED)
  add_library(warpfit-timer MODULE ../timer/Timer.cpp)
  target_include_directories(warpfit-timer SYSTEM PRIVATE ${CUPTI_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(warpfit-timer PRIVATE
    CUPTI_LIBRARY="libcupti.so.${CUDAToolkit_VERSION_MAJOR}" CUPTI_FOLDER="${CUPTI_INCLUDE}/../lib64")
  target_link_libraries(warpfit-timer PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(warpfit-front warpfit-timer)
  install(TARGETS warpfit-timer DESTINATION lib/warpfit COMPONENT profile)
endif()
