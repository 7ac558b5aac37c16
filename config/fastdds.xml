<?xml version="1.0" encoding="UTF-8"?>
<!-- For a ROS 2 process that publishes large images: FASTRTPS_DEFAULT_PROFILES_FILE=this file.
     Fast DDS's own shared-memory segment is 512 kB, which is less than one image. The network settings stay as they are. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_images</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>large_images</transport_id></userTransports>
    </rtps>
  </participant>
</profiles>
