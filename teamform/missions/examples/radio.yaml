# After a rockfall in a mine, radio carries only along the tunnels. A team must be connected
# through its own members, so a robot may join just to pass messages on.
#
#   lift --- mapper-a --- relay-a --- digger-a --- sniffer-a
#    |                       |
#   pump                  relay-b --- digger-b --- mapper-b
#    |                       |                        |
#   sniffer-b ----------- hauler                   sniffer-c
name: radio
objective: utility

agents:
  # A link works both ways, so it is given once.
  - {id: lift, resources: {power: 6}, links: [mapper-a, pump]}
  - {id: mapper-a, resources: {lidar: 1, power: 1}, links: [relay-a]}
  - {id: relay-a, resources: {power: 1}, links: [digger-a, relay-b]}
  - {id: digger-a, resources: {dig: 5, power: 2}, links: [sniffer-a]}
  - {id: sniffer-a, resources: {gas-sensor: 1}}
  - {id: pump, resources: {pumping: 4, power: 1}, links: [sniffer-b]}
  - {id: relay-b, resources: {power: 1}, links: [digger-b, hauler]}
  - {id: digger-b, resources: {dig: 4, power: 2}, links: [mapper-b]}
  - {id: mapper-b, resources: {lidar: 1, power: 1}, links: [sniffer-c]}
  - {id: sniffer-b, resources: {gas-sensor: 1}, links: [hauler]}
  - {id: hauler, resources: {dig: 2, power: 3}}
  - {id: sniffer-c, resources: {gas-sensor: 1}}

tasks:
  # A task arises at its `manager`, which the team must also reach. Managing does not occupy it.
  - {id: dig-out-refuge, resources: {dig: 9, power: 5}, manager: relay-a, utility: 100}
  - {id: drain-sump, resources: {pumping: 4, power: 5}, manager: pump, utility: 45}
  - {id: map-east-drift, resources: {lidar: 1, gas-sensor: 1}, manager: mapper-b, utility: 30}
  - {id: vent-south-drift, resources: {gas-sensor: 1, power: 3}, manager: hauler, utility: 25}
  - {id: map-shaft, resources: {lidar: 1}, manager: lift, utility: 15}

  # It needs a digger that the refuge needs more.
  - {id: shore-up-roof, resources: {dig: 5, gas-sensor: 1}, manager: digger-a, utility: 35}
