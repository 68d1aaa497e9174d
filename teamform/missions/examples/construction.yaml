# Nobody knows how many builders the levee takes. teamform evolves a team to find out, stores the
# answer, and then plans as usual. docs/team-sizing.md explains the schema.
name: construction
agents:
  - {id: builder, count: 10, services: [build], position: [0, 0], speed: 1}
  - {id: drone, count: 2, services: [survey], position: [0, 0], speed: 4}
  - {id: engineer, kind: human, services: [inspect], position: [2, 0], speed: 1.5}
tasks:
  - {id: survey, services: {survey: 1}, position: [8, 6], duration: 5, utility: 5}
  - id: levee
    construction: {schema: CBCBBB, service: build}
    position: [8, 6]
    duration: 40
    after: [survey]
    utility: 100
  - {id: clear-road, services: {build: 2}, position: [3, 9], duration: 25, deadline: 45, utility: 20}
  - {id: sign-off, services: {inspect: 1, survey: 1}, position: [8, 6], duration: 5, after: [levee], utility: 15}
