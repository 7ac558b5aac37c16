from facs_au.ros2.keeper import main

main()
