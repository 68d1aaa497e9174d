version: 1
name: flood
objective: utility
timed: true
places:
  dock: [0, 0]
  clinic: [7, 14]
  school: [17, 7]
  care-home: [26, 15]
  bridge: [29, 1]
  farm: [44, 6]
  substation: [38, 16]
  levee: [13, -3]
agents:
- id: boat
  count: 3
  services: [rescue, haul]
  position: dock
  speed: 2
- id: drone
  count: 2
  services: [scout, relay]
  position: dock
  speed: 6
- id: medic
  count: 2
  services: [first-aid]
  position: clinic
  speed: 1.5
  kind: human
- id: crawler
  services: [pump, haul]
  position: levee
  speed: 1.2
tasks:
- id: scout-school
  utility: 5
  services: {scout: 1}
  position: school
  duration: 5
- id: scout-care-home
  utility: 5
  services: {scout: 1}
  position: care-home
  duration: 6
- id: scout-farm
  utility: 5
  services: {scout: 1}
  position: farm
  duration: 6
- id: inspect-bridge
  utility: 15
  services: {scout: 2}
  position: bridge
  duration: 10
- id: school-roof
  utility: 80
  services: {rescue: 2, first-aid: 1}
  position: school
  duration: 14
  deadline: 35
  after: [scout-school]
- id: care-home
  utility: 120
  services: {rescue: 3, first-aid: 2, relay: 1}
  position: care-home
  duration: 20
  deadline: 60
  after: [scout-care-home]
  required: true
- id: farm-family
  utility: 50
  services: {rescue: 1, relay: 1}
  position: farm
  duration: 12
  deadline: 80
  after: [scout-farm]
- id: sandbag-levee
  utility: 35
  services: {haul: 1}
  position: levee
  duration: 18
  deadline: 30
- id: pump-substation
  utility: 45
  services: {pump: 1, haul: 1}
  position: substation
  duration: 18
  deadline: 85
- id: move-livestock
  utility: 20
  services: {haul: 3}
  position: farm
  duration: 25
  deadline: 55
- id: restock-clinic
  utility: 20
  services: {haul: 1}
  position: dock
  end_position: clinic
  duration: 12
  release: 45
- id: clear-culvert
  utility: 25
  services: {dive: 1}
  position: bridge
  duration: 15
history:
  now: 8.0
  coalitions:
  - task: sandbag-levee
    start: 0.0
    end: 18.0
    members:
    - agent: crawler
      service: haul
      resources: {}
  - task: scout-school
    start: 3.064129385141706
    end: 8.064129385141706
    members:
    - agent: drone-2
      service: scout
      resources: {}
  cancelled: []
  agents:
    boat-1:
      position: [14.794849575595457, 6.091996884068717]
      available: 8.0
      resources: {}
      failed: false
    boat-2:
      position: [13.858969376777608, 7.995559255833236]
      available: 8.0
      resources: {}
      failed: false
    boat-3:
      position: [14.794849575595457, 6.091996884068717]
      available: 8.0
      resources: {}
      failed: false
    drone-1:
      position: care-home
      available: 8.0
      resources: {}
      failed: true
    drone-2:
      position: school
      available: 8.064129385141706
      resources: {}
      failed: false
    medic-1:
      position: [18.98341395199012, 14.630705997473164]
      available: 8.0
      resources: {}
      failed: false
    medic-2:
      position: [16.830783046228483, 7.1184518676400605]
      available: 8.0
      resources: {}
      failed: false
    crawler:
      position: levee
      available: 18.0
      resources: {}
      failed: false
