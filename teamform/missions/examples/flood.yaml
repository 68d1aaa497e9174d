# The river has broken its banks, and the water is still rising. Times are in minutes, and
# distances in hundreds of metres. There is more to do than the team can manage.
name: flood
objective: utility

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
  # `count` makes boat-1, boat-2 and boat-3. In one task an agent fills one slot.
  - {id: boat, count: 3, services: [rescue, haul], position: dock, speed: 2}
  - {id: drone, count: 2, services: [scout, relay], position: dock, speed: 6}
  - {id: medic, count: 2, kind: human, services: [first-aid], position: clinic, speed: 1.5}
  - {id: crawler, services: [pump, haul], position: levee, speed: 1.2}

tasks:
  # Nobody goes in before a drone has looked.
  - {id: scout-school, services: {scout: 1}, position: school, duration: 5, utility: 5}
  - {id: scout-care-home, services: {scout: 1}, position: care-home, duration: 6, utility: 5}
  - {id: scout-farm, services: {scout: 1}, position: farm, duration: 6, utility: 5}
  - {id: inspect-bridge, services: {scout: 2}, position: bridge, duration: 10, utility: 15}

  # A deadline is on a task's end: when the water gets there.
  - id: school-roof
    services: {rescue: 2, first-aid: 1}
    position: school
    duration: 14
    deadline: 35
    after: [scout-school]
    utility: 80
  - id: care-home
    services: {rescue: 3, first-aid: 2, relay: 1}
    position: care-home
    duration: 20
    deadline: 60
    after: [scout-care-home]
    required: true  # It comes before all else.
    utility: 120
  - id: farm-family
    services: {rescue: 1, relay: 1}
    position: farm
    duration: 12
    deadline: 80
    after: [scout-farm]
    utility: 50

  - {id: sandbag-levee, services: {haul: 1}, position: levee, duration: 18, deadline: 30, utility: 35}
  - {id: pump-substation, services: {pump: 1, haul: 1}, position: substation, duration: 18, deadline: 85, utility: 45}
  - {id: move-livestock, services: {haul: 3}, position: farm, duration: 25, deadline: 55, utility: 20}

  # A delivery: its members end up at the clinic. The supplies arrive at minute 45.
  - {id: restock-clinic, services: {haul: 1}, position: dock, end_position: clinic, duration: 12, release: 45, utility: 20}

  # Nobody on the team can dive. The plan will say so.
  - {id: clear-culvert, services: {dive: 1}, position: bridge, duration: 15, utility: 25}
