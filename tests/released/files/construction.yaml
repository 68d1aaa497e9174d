version: 1
name: construction
objective: utility
timed: true
agents:
- id: builder
  count: 10
  services: [build]
  position: [0, 0]
- id: drone
  count: 2
  services: [survey]
  position: [0, 0]
  speed: 4
- id: engineer
  services: [inspect]
  position: [2, 0]
  speed: 1.5
  kind: human
tasks:
- id: survey
  utility: 5
  services: {survey: 1}
  position: [8, 6]
  duration: 5
- id: levee
  utility: 100
  position: [8, 6]
  duration: 40
  after: [survey]
  construction: {schema: CBCBBB, service: build}
- id: clear-road
  utility: 20
  services: {build: 2}
  position: [3, 9]
  duration: 25
  deadline: 45
- id: sign-off
  utility: 15
  services: {inspect: 1, survey: 1}
  position: [8, 6]
  duration: 5
  after: [levee]
