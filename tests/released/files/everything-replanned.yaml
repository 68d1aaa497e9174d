version: 1
name: everything-8x10-2
objective: utility
timed: true
max_coalition_size: 3
overlap: true
claims:
  carry: {cpu: 3.0}
  cut: {cpu: 4.0}
  relay: {cpu: 5.0}
  lift: {cpu: 3.0}
consumable: [power, water]
rewire: true
places:
  p1: [42, 66]
  p2: [31, 91]
  p3: [65, 32]
  p4: [21, 20]
  p5: [59, 90]
travel:
  default:
    p1: {p2: 29, p3: 49, p4: 58, p5: 32}
    p2: {p3: 80, p4: 82, p5: 30}
    p3: {p4: 59, p5: 60}
    p4: {p5: 80}
  heavy:
    p1: {p2: 41, p3: 76, p4: 84, p5: 52}
    p2: {p3: 102, p4: 121, p5: 38}
    p3: {p4: 58, p5: 88}
    p4: {p5: 82}
agents:
- id: r1
  services: [scan]
  resources: {power: 5, water: 5, cpu: 10}
  cost: 1
  position: p3
  speed: 10
  links: [r2, r3]
- id: r2
  services: [carry]
  resources: {power: 7, payload: 7, cpu: 8}
  cost: 1
  position: p5
  end_position: p5
  speed: 5
  available: 9
  until: 71
  links: [r1, r3]
  class: heavy
- id: r3
  services: [cut, carry]
  resources: {power: 8, water: 6, payload: 7, cpu: 6}
  position: p4
  speed: 5
  available: 29
  until: 90
  links: [r1, r2, r4, r5]
  class: heavy
- id: r4
  services: [lift, carry]
  resources: {power: 1, payload: 3, cpu: 7}
  cost: 2
  position: p1
  end_position: p1
  speed: 5
  available: 9
  until: 68
  links: [r3, r5, r6]
- id: r5
  services: [lift, carry]
  resources: {power: 7, water: 9, payload: 6, cpu: 10}
  cost: 6
  position: p4
  end_position: p4
  speed: 10
  available: 21
  until: 101
  rate: 2
  links: [r3, r4, r6, r7]
  class: heavy
- id: r6
  services: [relay, cut]
  resources: {water: 9, payload: 4, cpu: 12}
  cost: 4
  position: p2
  speed: 5
  links: [r4, r5, r7, r8]
- id: r7
  services: [relay, cut]
  resources: {power: 6, water: 9, payload: 8, cpu: 9}
  cost: 5
  position: p1
  speed: 10
  available: 15
  until: 68
  links: [r5, r6, r8]
- id: r8
  services: [lift, relay]
  resources: {water: 8, payload: 5, cpu: 6}
  cost: 3
  position: p4
  speed: 5
  links: [r6, r7]
tasks:
- id: t1
  utility: 9
  services: {scan: 1}
  resources: {power: 3, water: 4}
  together:
  - [water, power]
  position: p4
  duration: 5
  release: 5
  deadline: 54
  decay: 0.0897
- id: t2
  utility: 16
  services: {lift: 1}
  position: p4
  workload: 19
  release: 6
  deadline: 58
  decay: 0.101
  forbid: [r3]
  manager: r5
- id: t3
  utility: 17
  services: {lift: 1, carry: 2, cut: 1}
  position: p5
  duration: 6
  release: 7
  deadline: 55
  decay: 0.147
  after: [t2, t1]
- {id: t4, release: 16, deadline: 31}
- id: t5
  utility: 16
  resources: {water: 14, payload: 7, power: 3}
  position: p1
  end_position: p5
  workload: 36
  release: 17
  deadline: 68
  decay: 0.137
  required: true
  manager: r6
- id: t6
  utility: 28
  services: {carry: 1, cut: 1}
  resources: {payload: 3, water: 3, power: 1}
  together:
  - [payload, power]
  position: p2
  end_position: p2
  workload: 40
  release: 28
  deadline: 98
  decay: 0.234
  assign: [r2]
  manager: r2
- id: t7
  utility: 29
  services: {cut: 1, relay: 1}
  position: p2
  end_position: p4
  duration: 19
  release: 32
  deadline: 95
  decay: 0.353
  after: [t3]
  forbid: [r7]
- id: t8
  utility: 21
  services: {scan: 1, cut: 1}
  resources: {power: 3, payload: 6, water: 4}
  together:
  - [power, water]
  position: p4
  duration: 11
  release: 33
  deadline: 59
  decay: 0.287
  assign: [r1]
  manager: r1
- id: t9
  utility: 4
  resources: {power: 1, payload: 3}
  together:
  - [power, payload]
  position: p1
  end_position: p5
  duration: 7
  release: 33
  deadline: 89
  decay: 0.0384
  after: [t8]
  manager: r4
- id: t10
  utility: 24
  services: {relay: 1, cut: 1}
  resources: {power: 4, water: 13}
  position: p5
  duration: 5
  release: 36
  deadline: 58
  decay: 0.171
  forbid: [r2]
history:
  now: 22.733333333333338
  coalitions:
  - task: t1
    start: 5.9
    end: 10.9
    members:
    - agent: r1
      service: scan
      resources: {power: 3.0, water: 4.0}
  - task: t4
    start: 16.0
    end: 16.0
    members: []
  - task: t5
    start: 17.0
    end: 37.26666666666667
    members:
    - agent: r5
      service: null
      resources: {water: 6.0, payload: 2.0, power: 3.0}
      start: 29.4
    - agent: r8
      service: null
      resources: {water: 8.0, payload: 5.0}
      start: 17.0
  - task: t2
    start: 20.6
    end: 39.60000000000001
    members:
    - agent: r4
      service: null
      resources: {}
      start: 20.6
  cancelled: []
  agents:
    r1:
      position: p4
      available: 22.733333333333338
      resources: {power: 2.0, water: 1.0, cpu: 10.0}
      failed: false
    r2:
      position: p2
      available: 22.733333333333338
      resources: {power: 7.0, payload: 7.0, cpu: 8.0}
      failed: false
    r3:
      position: p4
      available: 29.0
      resources: {power: 8.0, water: 6.0, payload: 7.0, cpu: 6.0}
      failed: false
    r4:
      position: p4
      available: 39.60000000000001
      resources: {power: 1.0, payload: 3.0, cpu: 7.0}
      failed: false
    r5:
      position: p5
      available: 37.26666666666667
      resources: {power: 4.0, water: 3.0, payload: 6.0, cpu: 10.0}
      failed: false
    r6:
      position: p5
      available: 22.733333333333338
      resources: {water: 9.0, payload: 4.0, cpu: 12.0}
      failed: false
    r7:
      position: p5
      available: 22.733333333333338
      resources: {power: 6.0, water: 9.0, payload: 8.0, cpu: 9.0}
      failed: false
    r8:
      position: p5
      available: 37.26666666666667
      resources: {payload: 5.0, cpu: 6.0}
      failed: false
