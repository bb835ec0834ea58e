file(GLOB decks CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/input/*.toml)
foreach(deck IN LISTS decks)
  cmake_path(GET deck STEM name)
  add_test(
    NAME regression.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:stencilcg_program> ${name}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
