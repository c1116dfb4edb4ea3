include("${CMAKE_CURRENT_LIST_DIR}/warpfit-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/warpfit-optimize.cmake")

# An installation of the runtime alone has no wrapper.
get_filename_component(_warpfit_nvcc "${CMAKE_CURRENT_LIST_DIR}/../../../bin/warpfit-nvcc" ABSOLUTE)
if(EXISTS "${_warpfit_nvcc}" AND NOT TARGET warpfit::nvcc)
  add_executable(warpfit::nvcc IMPORTED)
  set_target_properties(warpfit::nvcc PROPERTIES
    IMPORTED_LOCATION "${_warpfit_nvcc}" WARPFIT_PATH "${_warpfit_nvcc}")
endif()
unset(_warpfit_nvcc)
