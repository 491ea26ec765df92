# Links tenure to the libraries that this folder defines. Written by tenure-port.

# To use another copy of tenure, as a build for another platform must, set tenure_DIR to its
# lib/cmake/tenure, or add tenure's source to the project before the engine.
if(NOT TARGET tenure::static)
@FIND@
endif()

get_directory_property(tenure_users BUILDSYSTEM_TARGETS)
set(tenure_library tenure::static)
foreach(tenure_user IN LISTS tenure_users)
    # A process must hold one copy of tenure, and the game calls it too.
    get_target_property(tenure_user_type ${tenure_user} TYPE)
    if(tenure_user_type MATCHES "SHARED_LIBRARY")
        set(tenure_library tenure::tenure)
    endif()
endforeach()
foreach(tenure_user IN LISTS tenure_users)
    # As properties, since target_link_libraries has two forms that a target cannot mix.
    get_target_property(tenure_user_type ${tenure_user} TYPE)
    if(tenure_user_type MATCHES "(STATIC|SHARED|OBJECT)_LIBRARY")
        set_property(TARGET ${tenure_user} APPEND PROPERTY LINK_LIBRARIES ${tenure_library})
        set_property(TARGET ${tenure_user} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
            ${tenure_library})
        # The copies of tenure's headers here are those that match the drop-in.
        target_include_directories(${tenure_user} BEFORE PUBLIC "${CMAKE_CURRENT_LIST_DIR}")
    endif()
endforeach()
