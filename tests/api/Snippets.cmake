# Makes a test of every code block in README.md and docs/*.md.
# - A `cpp`, `c` or `cuda` block is a whole program that must exit with 0, with a GPU or without. `cuda` blocks are
#   built only with CUDA.
# - A `text` block right after it is what the program must print.
# - A block right after `<!-- from PATH -->` is no program but a quotation, which must stand in that file of the project.
enable_language(C)

# Moves what precedes the first `delimiter` from the variable `text` to `head`, and drops the delimiter.
function(split_at text delimiter head)
  string(FIND "${${text}}" "${delimiter}" position)
  if(position EQUAL -1)
    set(${head} "${${text}}" PARENT_SCOPE)
    set(${text} "" PARENT_SCOPE)
    return()
  endif()
  string(SUBSTRING "${${text}}" 0 ${position} before)
  string(LENGTH "${before}${delimiter}" used)
  string(SUBSTRING "${${text}}" ${used} -1 after)
  set(${head} "${before}" PARENT_SCOPE)
  set(${text} "${after}" PARENT_SCOPE)
endfunction()

# Leaves an unchanged file alone, so that nothing is rebuilt.
function(write_snippet path content)
  file(CONFIGURE OUTPUT ${path} CONTENT "@content@\n" @ONLY)
endfunction()

function(add_snippets page)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  cmake_path(GET page STEM page_name)
  file(READ ${page} rest)
  set(count 0)
  while(rest MATCHES "\n```")
    split_at(rest "\n```" prose)
    split_at(rest "\n" language)
    split_at(rest "\n```" code)
    if(NOT language MATCHES "^(cpp|c|cuda)$")
      continue()
    endif()
    math(EXPR count "${count} + 1")
    set(name snippet_${page_name}_${count})
    set(base ${CMAKE_CURRENT_BINARY_DIR}/snippets/${name})
    string(REPLACE cuda cu extension ${language})
    write_snippet(${base}.${extension} "${code}")

    if(prose MATCHES "<!-- from ([^ ]+) -->\n*$")
      add_test(NAME ${name} COMMAND bash -c [=[[[ $(<"$0") == *"$(<"$1")"* ]]]=]
        ${PROJECT_SOURCE_DIR}/${CMAKE_MATCH_1} ${base}.${extension})
    elseif(TADPOLE_CUDA OR NOT language STREQUAL cuda)
      add_executable(${name} ${base}.${extension})
      target_link_libraries(${name} PRIVATE tadpole::tadpole)
      set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY snippets)
      if(rest MATCHES "^\n+```text\n([^`]*)\n```")
        write_snippet(${base}.txt "${CMAKE_MATCH_1}")
        add_test(NAME ${name} COMMAND bash -o pipefail -c [["$@" | diff -u "$0" -]]
          ${base}.txt ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${name}>)
      else()
        add_test(NAME ${name} COMMAND ${name})
      endif()
    endif()
  endwhile()
endfunction()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  add_snippets(${page})
endforeach()
