# The wrappers' targets, for both the source tree and an installed package. `tenure_wrappers` is
# the folder that holds them.
#
# A wrapper's sources are compiled by the target that links it, since they need that target's
# headers and flags: the engine's configuration, or its choice of ARC.

function(tenure_add_wrapper name)
    set(scope GLOBAL)
    get_target_property(installed tenure::static IMPORTED)
    if(installed)
        set(scope "")
    endif()
    add_library(${name} INTERFACE IMPORTED ${scope})
    if(TENURE_STATIC)
        target_link_libraries(${name} INTERFACE tenure::static)
    else()
        target_link_libraries(${name} INTERFACE tenure::tenure)
    endif()
endfunction()

function(tenure_add_wrapper_sources name folder pattern)
    file(GLOB_RECURSE sources "${tenure_wrappers}/${folder}/${pattern}")
    target_sources(${name} INTERFACE ${sources})
    target_include_directories(${name} INTERFACE "${tenure_wrappers}/${folder}")
endfunction()

function(tenure_link_foundation name)
    if(APPLE)
        target_link_libraries(${name} INTERFACE "-framework Foundation")
        return()
    endif()
    find_program(TENURE_GNUSTEP_CONFIG gnustep-config)
    if(NOT TENURE_GNUSTEP_CONFIG)
        return()
    endif()
    execute_process(COMMAND "${TENURE_GNUSTEP_CONFIG}" --objc-flags OUTPUT_VARIABLE flags)
    execute_process(COMMAND "${TENURE_GNUSTEP_CONFIG}" --base-libs OUTPUT_VARIABLE libraries)
    separate_arguments(flags UNIX_COMMAND "${flags}")
    separate_arguments(libraries UNIX_COMMAND "${libraries}")
    # Warnings, optimisation and dependency files are the project's to choose.
    list(FILTER flags INCLUDE REGEX "^-(D|I/|f)")
    if(CMAKE_OBJC_COMPILER_ID MATCHES "Clang")
        # Where GNUstep uses GCC's runtime, that runtime's headers are in GCC's own folder.
        execute_process(COMMAND gcc -print-file-name=include OUTPUT_VARIABLE gcc_headers
            OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
        if(EXISTS "${gcc_headers}/objc/objc.h")
            list(APPEND flags "-idirafter${gcc_headers}")
        endif()
    endif()
    target_compile_options(${name} INTERFACE "$<$<COMPILE_LANGUAGE:OBJC,OBJCXX>:${flags}>")
    target_link_libraries(${name} INTERFACE ${libraries})
    # Off Apple systems CMake knows no rpath flag for these languages, so their programs would not
    # find the shared library.
    foreach(kind EXECUTABLE_RUNTIME_OBJC EXECUTABLE_RUNTIME_OBJCXX SHARED_LIBRARY_RUNTIME_OBJC
            SHARED_LIBRARY_RUNTIME_OBJCXX)
        if(NOT CMAKE_${kind}_FLAG)
            set(CMAKE_${kind}_FLAG "-Wl,-rpath," CACHE INTERNAL "")
            set(CMAKE_${kind}_FLAG_SEP ":" CACHE INTERNAL "")
        endif()
    endforeach()
endfunction()

tenure_add_wrapper(tenure::cxx)
set_property(TARGET tenure::cxx PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_11)

function(tenure_add_drop_in name folder standard)
    tenure_add_wrapper(${name})
    tenure_add_wrapper_sources(${name} ${folder} *.cpp)
    set_property(TARGET ${name} PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_${standard})
endfunction()

tenure_add_drop_in(tenure::cocos2dx cocos2d-x 11)
tenure_add_drop_in(tenure::cocos2dx2 cocos2d-x-2 11)
tenure_add_drop_in(tenure::axmol axmol 17)

if(APPLE OR CMAKE_OBJC_COMPILER_LOADED)
    tenure_add_wrapper(tenure::objc)
    tenure_add_wrapper_sources(tenure::objc objc *.m)
    tenure_link_foundation(tenure::objc)
endif()
