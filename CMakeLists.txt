cmake_minimum_required(VERSION 3.12)
project(facs_au)

file(GLOB messages RELATIVE ${PROJECT_SOURCE_DIR}/msg CONFIGURE_DEPENDS msg/*.msg)
file(GLOB scripts RELATIVE ${PROJECT_SOURCE_DIR}/nodes CONFIGURE_DEPENDS nodes/*.py)
include(cmake/python.cmake)

# Debian's ROS 1 needs no sourcing, and then ROS_VERSION is not set.
if("$ENV{ROS_VERSION}" STREQUAL 2)
  include(cmake/ros2.cmake)
else()
  include(cmake/ros1.cmake)
endif()
