<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS for a control loop that stays on this computer. It takes the place of
     ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST, which would bring shared memory back. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <!-- No shared memory: its locks let a new or paused process hold up `publish`. -->
    <transport_descriptor>
      <transport_id>pendular_udp</transport_id>
      <type>UDPv4</type>
      <!-- For a depth camera's clouds, of 6 MB. Linux grants no more than net.core.rmem_max. -->
      <receiveBufferSize>4194304</receiveBufferSize>
      <non_blocking_send>true</non_blocking_send>
      <maxInitialPeersRange>32</maxInitialPeersRange>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="pendular" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports><transport_id>pendular_udp</transport_id></userTransports>
      <builtin>
        <!-- A program that starts often misses the first reply, and finds a node only when that
             next announces itself. By default that takes up to 3 s, also for a call of `estop`. -->
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>750000000</nanosec></leaseAnnouncement>
        </discovery_config>
        <!-- Naming a unicast locator turns multicast off. -->
        <metatrafficUnicastLocatorList><locator><udpv4/></locator></metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </initialPeersList>
      </builtin>
    </rtps>
  </participant>
  <!-- A response does not wait for a caller that may have gone. The node tries again instead. -->
  <data_writer profile_name="service">
    <qos>
      <reliability>
        <kind>RELIABLE</kind>
        <max_blocking_time><sec>0</sec><nanosec>100000</nanosec></max_blocking_time>
      </reliability>
    </qos>
    <historyMemoryPolicy>PREALLOCATED_WITH_REALLOC</historyMemoryPolicy>
  </data_writer>
</profiles>
