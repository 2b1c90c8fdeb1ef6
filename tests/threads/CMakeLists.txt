shapedex_test(threads shapedex-thread-tests)
target_compile_options(shapedex-thread-tests PRIVATE -fsanitize=thread -g1)
target_link_options(shapedex-thread-tests PRIVATE -fsanitize=thread)

# The folders that keep anything between calls are compiled once more, under ThreadSanitizer. The
# linker then takes nothing from their libraries.
foreach(folder IN ITEMS runtime segments descriptor search)
  set(target shapedex_${folder}_tsan)
  shapedex_glob(sources ${PROJECT_SOURCE_DIR}/host/${folder} cpp "")
  add_library(${target} OBJECT)
  shapedex_unity_sources(${target} cpp ${sources})
  foreach(property IN ITEMS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
    set_property(TARGET ${target} PROPERTY ${property} $<TARGET_PROPERTY:shapedex_${folder},${property}>)
  endforeach()
  target_compile_options(${target} PRIVATE -fsanitize=thread -g1 -Wno-maybe-uninitialized)
  target_link_libraries(shapedex-thread-tests PRIVATE ${target})
endforeach()
