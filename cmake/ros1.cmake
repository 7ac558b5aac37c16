set(ROS_VERSION 1)
find_package(catkin REQUIRED COMPONENTS geometry_msgs message_generation std_msgs)

add_message_files(FILES ${messages})
add_service_files(FILES Calibrate.srv)
# As catkin_python_setup() would: the generated package's __init__.py is ours.
set(${PROJECT_NAME}_CATKIN_PYTHON_SETUP_HAS_PACKAGE_INIT TRUE)
generate_messages(DEPENDENCIES geometry_msgs std_msgs)

catkin_package(CATKIN_DEPENDS geometry_msgs message_runtime std_msgs)

list(REMOVE_ITEM scripts keeper.py)  # the master does its job
use_python(${PYTHON_EXECUTABLE})
entry_point(__init__.py.in FILES ${CATKIN_PACKAGE_PYTHON_DESTINATION}/__init__.py)
install_package(*.launch.xml)
if(needs_venv)
  add_custom_target(${PROJECT_NAME}_venv ALL
    COMMAND ${make_venv} ${CATKIN_DEVEL_PREFIX}/${venv} ${PROJECT_SOURCE_DIR}
    VERBATIM)
endif()
