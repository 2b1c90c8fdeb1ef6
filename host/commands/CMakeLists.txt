add_library(shapedex_commands STATIC
  build_commands.cpp compare_commands.cpp console.cpp diff_command.cpp
  duplicates_command.cpp duplicates_table.cpp eval_commands.cpp
  grammar.cpp inspect_commands.cpp match_command.cpp option.cpp page.cpp report_command.cpp
  score_tables.cpp sensitivity_command.cpp shared_options.cpp table.cpp)
target_link_libraries(shapedex_commands PUBLIC shapedex_report PRIVATE ${UTF8PROC_LIBRARY})
target_compile_options(shapedex_commands PRIVATE ${plumbing_options})
# Except this one, which every row of a result passes through.
set_source_files_properties(table.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
