version: 1
name: radio
objective: utility
timed: false
agents:
- id: lift
  resources: {power: 6}
  links: [mapper-a, pump]
- id: mapper-a
  resources: {lidar: 1, power: 1}
  links: [lift, relay-a]
- id: relay-a
  resources: {power: 1}
  links: [mapper-a, digger-a, relay-b]
- id: digger-a
  resources: {dig: 5, power: 2}
  links: [relay-a, sniffer-a]
- id: sniffer-a
  resources: {gas-sensor: 1}
  links: [digger-a]
- id: pump
  resources: {pumping: 4, power: 1}
  links: [lift, sniffer-b]
- id: relay-b
  resources: {power: 1}
  links: [relay-a, digger-b, hauler]
- id: digger-b
  resources: {dig: 4, power: 2}
  links: [relay-b, mapper-b]
- id: mapper-b
  resources: {lidar: 1, power: 1}
  links: [digger-b, sniffer-c]
- id: sniffer-b
  resources: {gas-sensor: 1}
  links: [pump, hauler]
- id: hauler
  resources: {dig: 2, power: 3}
  links: [relay-b, sniffer-b]
- id: sniffer-c
  resources: {gas-sensor: 1}
  links: [mapper-b]
tasks:
- id: dig-out-refuge
  utility: 100
  resources: {dig: 9, power: 5}
  manager: relay-a
- id: drain-sump
  utility: 45
  resources: {pumping: 4, power: 5}
  manager: pump
- id: map-east-drift
  utility: 30
  resources: {lidar: 1, gas-sensor: 1}
  manager: mapper-b
- id: vent-south-drift
  utility: 25
  resources: {gas-sensor: 1, power: 3}
  manager: hauler
- id: map-shaft
  utility: 15
  resources: {lidar: 1}
  manager: lift
- id: shore-up-roof
  utility: 35
  resources: {dig: 5, gas-sensor: 1}
  manager: digger-a
