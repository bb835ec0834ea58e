find_package(Python3 3.10 REQUIRED)
add_test(NAME scripts.compare COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compare_test.py
                                      $<TARGET_FILE:stencilcg_program>)
