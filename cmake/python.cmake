# Makes the package's Python runnable from the devel space and from the install space.
#
# It runs on PYTHON_EXECUTABLE if facs_au was installed there with pip. Otherwise each space gets a virtual
# environment of its own: we need NumPy 2, which would break the rest of a ROS installation.

execute_process(
  COMMAND ${PYTHON_EXECUTABLE} -E -c "from importlib.metadata import version; version('facs_au')"
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  RESULT_VARIABLE needs_venv
  ERROR_QUIET)
set(venv ${CATKIN_PACKAGE_BIN_DESTINATION}/.venv)  # hidden, so that ROS does not search it for nodes
set(make_venv ${PROJECT_SOURCE_DIR}/scripts/venv.sh ${PYTHON_EXECUTABLE})

# Fills a template in for both spaces, as `folder`/`name`. `kind` is FILES or PROGRAMS.
function(entry_point template kind folder name)
  set(PYTHON ${PYTHON_EXECUTABLE})
  if(needs_venv)
    set(PYTHON ${CATKIN_DEVEL_PREFIX}/${venv}/bin/python)
  endif()
  set(ROOT ${PROJECT_SOURCE_DIR})
  configure_file(cmake/${template} ${CATKIN_DEVEL_PREFIX}/${folder}/${name} @ONLY)

  if(needs_venv)
    set(PYTHON ${CMAKE_INSTALL_PREFIX}/${venv}/bin/python)
  endif()
  set(ROOT ${CMAKE_INSTALL_PREFIX}/${CATKIN_PACKAGE_SHARE_DESTINATION})
  set(staged ${PROJECT_BINARY_DIR}/${name}.for_install)  # under its own name, rosrun would take it for the node
  configure_file(cmake/${template} ${staged} @ONLY)
  install(${kind} ${staged} DESTINATION ${folder} RENAME ${name})
endfunction()

entry_point(__init__.py.in FILES ${CATKIN_PACKAGE_PYTHON_DESTINATION} __init__.py)
entry_point(facs-au.in PROGRAMS ${CATKIN_GLOBAL_BIN_DESTINATION} facs-au)
file(GLOB scripts RELATIVE ${PROJECT_SOURCE_DIR}/nodes CONFIGURE_DEPENDS nodes/*.py)
foreach(SCRIPT ${scripts})
  get_filename_component(node ${SCRIPT} NAME_WE)
  entry_point(node.in PROGRAMS ${CATKIN_PACKAGE_BIN_DESTINATION} ${node})
endforeach()

if(needs_venv)
  add_custom_target(${PROJECT_NAME}_venv ALL
    COMMAND ${make_venv} ${CATKIN_DEVEL_PREFIX}/${venv} ${PROJECT_SOURCE_DIR}
    VERBATIM)
  install(CODE "
    execute_process(
      COMMAND ${make_venv} \$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${venv} ${PROJECT_SOURCE_DIR}
      RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR \"pip could not install the dependencies of facs_au\")
    endif()")
endif()
