# The one list of precompiled types, and the function that compiles a class template for them.

set(Weft_SCALARS "float;double;complex_float;complex_double" CACHE STRING "Scalar types to compile")
set(Weft_INDICES "32_32;64_32;64_64" CACHE STRING "Offset_ordinal widths to compile")

set(WEFT_TYPE_float "float")
set(WEFT_TYPE_double "double")
set(WEFT_TYPE_complex_float "Kokkos::complex<float>")
set(WEFT_TYPE_complex_double "Kokkos::complex<double>")
set(WEFT_TYPE_32_32 "std::int32_t, std::int32_t")
set(WEFT_TYPE_64_32 "std::int64_t, std::int32_t")
set(WEFT_TYPE_64_64 "std::int64_t, std::int64_t")

# config.hpp gets WEFT_HAS_DOUBLE, WEFT_HAS_64_32 and so on.
set(WEFT_TYPE_MACROS "")
foreach(type IN LISTS Weft_SCALARS Weft_INDICES)
  if(NOT DEFINED WEFT_TYPE_${type})
    message(FATAL_ERROR "Unknown type '${type}'. Weft_SCALARS takes float, double, complex_float "
                        "and complex_double; Weft_INDICES takes 32_32, 64_32 and 64_64.")
  endif()
  string(TOUPPER ${type} name)
  string(APPEND WEFT_TYPE_MACROS "#define WEFT_HAS_${name}\n")
endforeach()

# weft_instantiate(<target> <class> HEADER <file> [SPACES <space>...] [PATTERN_ONLY])
#
# Adds weft::detail::<class><Space, Scalar, Offset, Ordinal>, as defined in <file>, to <target>: one
# source file for each space and index width. PATTERN_ONLY leaves out Scalar. A class that takes no
# Space is given no SPACES.
function(weft_instantiate target class)
  cmake_parse_arguments(PARSE_ARGV 2 arg "PATTERN_ONLY" "HEADER" "SPACES")
  if("SPACES" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    return()
  elseif(NOT arg_SPACES)
    set(arg_SPACES any)
  endif()
  string(MAKE_C_IDENTIFIER ${class} stem)
  foreach(space IN LISTS arg_SPACES)
    set(opening "template class weft::detail::${class}<")
    if(NOT space STREQUAL "any")
      string(APPEND opening "Kokkos::${space}, ")
    endif()
    foreach(width IN LISTS Weft_INDICES)
      set(text "#include <${arg_HEADER}>\n\n")
      if(arg_PATTERN_ONLY)
        string(APPEND text "${opening}${WEFT_TYPE_${width}}>;\n")
      else()
        foreach(scalar IN LISTS Weft_SCALARS)
          string(APPEND text "${opening}${WEFT_TYPE_${scalar}}, ${WEFT_TYPE_${width}}>;\n")
        endforeach()
      endif()
      set(source ${PROJECT_BINARY_DIR}/instances/${stem}_${space}_${width}.cpp)
      file(CONFIGURE OUTPUT ${source} CONTENT "${text}" @ONLY)
      target_sources(${target} PRIVATE ${source})
    endforeach()
  endforeach()
endfunction()
