# Installs tenure-port, which runs on the developer's machine and so is no part of a cross build.

if(CMAKE_CROSSCOMPILING OR NOT EXISTS "${PROJECT_SOURCE_DIR}/port")
    return()
endif()
set(port_name "tenure-port${CMAKE_EXECUTABLE_SUFFIX}")

if(TENURE_RUST_ARCHIVE)
    # `make` leaves it beside the archive.
    cmake_path(REPLACE_FILENAME TENURE_RUST_ARCHIVE "${port_name}" OUTPUT_VARIABLE port)
    if(NOT EXISTS "${port}")
        message(NOTICE "tenure-port will not be installed, as there is no ${port}")
        return()
    endif()
else()
    set(port "${cargo_dir}/port/release/${port_name}")
    file(GLOB port_sources CONFIGURE_DEPENDS port/src/*)
    add_custom_command(OUTPUT "${port}"
        COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS
            "TENURE_LIBDIR=${prefix_to_LIBDIR}" "TENURE_INCLUDEDIR=${prefix_to_INCLUDEDIR}"
            "TENURE_DATADIR=${prefix_to_DATADIR}"
            "${TENURE_CARGO}" build --locked --release --target-dir "${cargo_dir}/port"
        COMMAND "${CMAKE_COMMAND}" -E touch_nocreate "${port}"
        DEPENDS ${port_sources} port/Cargo.toml "${CMAKE_BINARY_DIR}/CMakeCache.txt"
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/port"
        COMMENT "Compiling tenure-port with cargo"
        VERBATIM)
    add_custom_target(tenure_port ALL DEPENDS "${port}")
endif()
install(PROGRAMS "${port}" TYPE BIN)
