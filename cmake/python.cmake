# Makes the package's Python runnable from a workspace, for both ROS versions.
#
# It runs on the workspace's Python if facs_au was installed there with pip. Otherwise each space gets a virtual
# environment of its own: we need NumPy 2, which would break the rest of a ROS installation.

set(venv lib/${PROJECT_NAME}/.venv)  # hidden, so that ROS does not search it for nodes
set(share share/${PROJECT_NAME})
set(installed_root ${CMAKE_INSTALL_PREFIX}/${share})

# Sets `needs_venv` and `make_venv`, and has the install step make its environment.
macro(use_python python)
  set(base_python ${python})
  execute_process(
    COMMAND ${python} -E -c "from importlib.metadata import version; version('facs_au')"
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
    RESULT_VARIABLE needs_venv
    ERROR_QUIET)
  set(make_venv ${PROJECT_SOURCE_DIR}/scripts/venv.sh ${python})
  if(needs_venv)
    install(CODE "
      execute_process(
        COMMAND ${make_venv} \$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${venv} ${PROJECT_SOURCE_DIR}
        RESULT_VARIABLE failed)
      if(failed)
        message(FATAL_ERROR \"pip could not install the dependencies of facs_au\")
      endif()")
  endif()
endmacro()

# Fills a template in as `path`, for catkin's devel space and for the install space. `kind` is FILES or PROGRAMS.
function(entry_point template kind path)
  set(PYTHON ${base_python})
  if(ROS_VERSION EQUAL 1)
    if(needs_venv)
      set(PYTHON ${CATKIN_DEVEL_PREFIX}/${venv}/bin/python)
    endif()
    set(ROOT ${PROJECT_SOURCE_DIR})
    configure_file(cmake/${template} ${CATKIN_DEVEL_PREFIX}/${path} @ONLY)
  endif()

  if(needs_venv)
    set(PYTHON ${CMAKE_INSTALL_PREFIX}/${venv}/bin/python)
  endif()
  set(ROOT ${installed_root})
  get_filename_component(folder ${path} DIRECTORY)
  get_filename_component(name ${path} NAME)
  set(staged ${PROJECT_BINARY_DIR}/${name}.for_install)  # under its own name, rosrun would take it for the node
  configure_file(cmake/${template} ${staged} @ONLY)
  install(${kind} ${staged} DESTINATION ${folder} RENAME ${name})
endfunction()

# The install space keeps the layout of the sources, so that links and relative paths hold in both.
function(install_package other_versions_files)
  entry_point(facs-au.in PROGRAMS bin/facs-au)
  foreach(SCRIPT ${scripts})
    get_filename_component(node ${SCRIPT} NAME_WE)
    entry_point(node.in PROGRAMS lib/${PROJECT_NAME}/${node})
  endforeach()
  install(DIRECTORY config demo launch nodes rviz src urdf DESTINATION ${share}
    PATTERN ${other_versions_files} EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN *.egg-info EXCLUDE)
endfunction()
