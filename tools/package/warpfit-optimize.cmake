# Compiles the target's CUDA sources through warpfit-nvcc, and links the runtime wherever they go.
function(warpfit_optimize target)
  if(NOT TARGET warpfit::nvcc)
    message(FATAL_ERROR "warpfit_optimize needs warpfit's tools, and only its runtime is here")
  endif()
  get_target_property(wrapper warpfit::nvcc WARPFIT_PATH)
  set_target_properties(${target} PROPERTIES CUDA_COMPILER_LAUNCHER "${wrapper}")
  add_dependencies(${target} warpfit::nvcc)
  # With another toolkit, the wrapper leaves gathers alone.
  if(CMAKE_CUDA_COMPILER_VERSION MATCHES "^13\\.")
    # The properties, unlike target_link_libraries, suit either of that command's signatures.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES warpfit::runtime)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "STATIC|OBJECT")
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES warpfit::runtime)
    endif()
  endif()
endfunction()
