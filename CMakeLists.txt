cmake_minimum_required(VERSION 3.12)
project(facs_au)

find_package(catkin REQUIRED COMPONENTS geometry_msgs message_generation std_msgs)

file(GLOB messages RELATIVE ${PROJECT_SOURCE_DIR}/msg CONFIGURE_DEPENDS msg/*.msg)
add_message_files(FILES ${messages})
add_service_files(FILES Calibrate.srv)
# As catkin_python_setup() would: the generated package's __init__.py is ours.
set(${PROJECT_NAME}_CATKIN_PYTHON_SETUP_HAS_PACKAGE_INIT TRUE)
generate_messages(DEPENDENCIES geometry_msgs std_msgs)

catkin_package(CATKIN_DEPENDS geometry_msgs message_runtime std_msgs)

include(cmake/python.cmake)

# The install space keeps the layout of the sources, so that links and relative paths hold in both.
install(DIRECTORY config demo launch nodes rviz src urdf
  DESTINATION ${CATKIN_PACKAGE_SHARE_DESTINATION}
  PATTERN __pycache__ EXCLUDE
  PATTERN *.egg-info EXCLUDE)
