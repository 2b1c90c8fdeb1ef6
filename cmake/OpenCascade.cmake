# Makes the target shapedex_opencascade. Open CASCADE's own package file fails unless every one of
# its modules is installed, so the few libraries that are needed are found directly.
find_path(OPENCASCADE_INCLUDE_DIR STEPControl_Reader.hxx PATH_SUFFIXES opencascade REQUIRED)
add_library(shapedex_opencascade INTERFACE IMPORTED GLOBAL)
target_include_directories(shapedex_opencascade INTERFACE ${OPENCASCADE_INCLUDE_DIR})

# Version 7.8 renamed the translators, and made one library of STEP's.
foreach(names IN ITEMS "TKDESTEP;TKSTEP" "TKDESTEP;TKSTEPBase" "TKDEIGES;TKIGES"
    TKXSBase TKMesh TKShHealing TKPrim TKTopAlgo TKBRep TKGeomBase TKG3d TKG2d TKMath TKernel)
  list(GET names -1 name)
  find_library(OPENCASCADE_${name} NAMES ${names} REQUIRED)
  target_link_libraries(shapedex_opencascade INTERFACE ${OPENCASCADE_${name}})
endforeach()
