add_library(warpfitLLVM INTERFACE)
target_include_directories(warpfitLLVM SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(warpfitLLVM INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(warpfitLLVM INTERFACE LLVM)

add_library(warpfitClang INTERFACE)
target_link_libraries(warpfitClang INTERFACE ${CLANG_LIBRARY} warpfitLLVM)

# A layer is one folder, and may use only the layers that it names.
function(warpfit_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(warpfit${name} STATIC ${sources})
  target_include_directories(warpfit${name} PRIVATE ${name})
  list(TRANSFORM ARGN PREPEND warpfit)
  target_link_libraries(warpfit${name} PUBLIC ${ARGN})
endfunction()

set(pass_list ${PROJECT_SOURCE_DIR}/include/warpfit/Pipeline/Passes.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pass_list})
file(STRINGS ${pass_list} passes REGEX "^PASS")
list(TRANSFORM passes REPLACE "^PASS\\((.*)\\)" "\\1")

warpfit_layer(Support LLVM)
warpfit_layer(Layout LLVM)
warpfit_layer(Gpu Layout)
warpfit_layer(Nvcc Gpu Support)
warpfit_layer(Report Support Layout)
warpfit_layer(Frontend Nvcc Clang)
warpfit_layer(Guide Frontend)
warpfit_layer(Trace Guide)
warpfit_layer(Vet Frontend)
warpfit_layer(Edit Guide Report)
foreach(name ${passes})
  warpfit_layer(${name} Edit Trace Vet)
endforeach()
warpfit_layer(Stored Support Clang)
warpfit_layer(Pipeline Stored ${passes})
warpfit_layer(Measure Pipeline)

# The tools and the runtime share the words of a kernel's description.
target_include_directories(warpfitGpu PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_definitions(warpfitReport PRIVATE WARPFIT_VERSION="${PROJECT_VERSION}")
target_compile_definitions(warpfitNvcc PRIVATE WARPFIT_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}"
  WARPFIT_LINKER_OPTIONS="${WARPFIT_LINKER_OPTIONS}")
target_compile_definitions(warpfitFrontend PRIVATE
  WARPFIT_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# Clang's AST headers are most of the time that these layers take to compile.
target_precompile_headers(warpfitFrontend PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h> <clang/Lex/Preprocessor.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/Support/FormatVariadic.h>)
foreach(name Guide Trace Vet Edit ${passes} Pipeline)
  target_precompile_headers(warpfit${name} REUSE_FROM warpfitFrontend)
  target_compile_definitions(warpfit${name} PRIVATE
    $<TARGET_PROPERTY:warpfitFrontend,COMPILE_DEFINITIONS>)
endforeach()

warpfit_mirror(Frontend/dialect share/warpfit/dialect)
warpfit_mirror(Report/page share/warpfit/page)
