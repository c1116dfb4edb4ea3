add_library(warpfit-redirect MODULE redirect/Redirect.cpp)
target_link_options(warpfit-redirect PRIVATE -Wl,--as-needed)

add_executable(warpfit warpfit/Main.cpp)
target_link_libraries(warpfit PRIVATE warpfitPipeline)
target_compile_definitions(warpfit PRIVATE WARPFIT_VERSION="${PROJECT_VERSION}")
add_dependencies(warpfit warpfit-redirect)
