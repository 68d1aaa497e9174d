version: 1
name: old-defaults
objective: utility
timed: true
places:
  dock: [0, 0]
  a: [3, 4]
  b: [6, 8]
travel:
  default:
    a: {b: 9, dock: 7}
agents:
- id: r
  services: [go]
  position: dock
tasks:
- id: through-a-gap
  services: {go: 1}
  position: b
  deadline: 10
- id: nobody-goes
  position: [90, 90]
  duration: 2
  deadline: 3
- id: too-fast
  services: {go: 1}
  position: b
  end_position: [500, 0]
  duration: 1
  deadline: 20
