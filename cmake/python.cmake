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
file(GLOB nodes RELATIVE ${PROJECT_SOURCE_DIR}/nodes CONFIGURE_DEPENDS nodes/*.py)

# Writes into `folder` the files for a space that will stand at `prefix` and find the sources under `ROOT`.
function(write_entry_points folder prefix ROOT)
  set(PYTHON ${PYTHON_EXECUTABLE})
  if(needs_venv)
    set(PYTHON ${prefix}/${venv}/bin/python)
  endif()
  configure_file(cmake/__init__.py.in ${folder}/${CATKIN_PACKAGE_PYTHON_DESTINATION}/__init__.py @ONLY)
  configure_file(cmake/facs-au.in ${folder}/${CATKIN_GLOBAL_BIN_DESTINATION}/facs-au @ONLY)
  foreach(SCRIPT ${nodes})
    get_filename_component(name ${SCRIPT} NAME_WE)
    configure_file(cmake/node.in ${folder}/${CATKIN_PACKAGE_BIN_DESTINATION}/${name} @ONLY)
  endforeach()
endfunction()

set(staged ${PROJECT_BINARY_DIR}/entry_points)
write_entry_points(${CATKIN_DEVEL_PREFIX} ${CATKIN_DEVEL_PREFIX} ${PROJECT_SOURCE_DIR})
write_entry_points(${staged} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_PREFIX}/${CATKIN_PACKAGE_SHARE_DESTINATION})
install(DIRECTORY ${staged}/ DESTINATION . USE_SOURCE_PERMISSIONS)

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
