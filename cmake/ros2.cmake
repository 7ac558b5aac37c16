set(ROS_VERSION 2)
foreach(package ament_cmake builtin_interfaces geometry_msgs rosidl_default_generators std_msgs)
  find_package(${package} REQUIRED)
endforeach()

# msg/ is in ROS 1's notation, from which ROS 2's differs in two type names.
set(rewritten ${PROJECT_BINARY_DIR}/rewritten)
set(interfaces srv/Calibrate.srv)
foreach(name ${messages})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS msg/${name})
  file(READ msg/${name} text)
  string(REGEX REPLACE "(^|\n)Header " "\\1std_msgs/Header " text "${text}")
  string(REGEX REPLACE "(^|\n)time " "\\1builtin_interfaces/Time " text "${text}")
  file(WRITE ${rewritten}/${name} "${text}")
  configure_file(${rewritten}/${name} ${rewritten}/msg/${name} COPYONLY)  # keeps its date if nothing has changed
  list(APPEND interfaces ${rewritten}:msg/${name})
endforeach()
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)
# CMake refuses to export NumPy's headers from a virtual environment inside the sources, and no user of ours needs them.
if(TARGET ${PROJECT_NAME}__rosidl_generator_py)
  set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endif()

use_python(${Python3_EXECUTABLE})
if(AMENT_CMAKE_SYMLINK_INSTALL)
  set(installed_root ${PROJECT_SOURCE_DIR})
endif()
# Our __init__.py takes the place of the empty one that rosidl has just written, and is installed as that would be.
set(ROOT ${installed_root})
configure_file(cmake/__init__.py.in rosidl_generator_py/${PROJECT_NAME}/__init__.py @ONLY)
install_package(*.launch)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
