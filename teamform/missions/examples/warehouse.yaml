# A lorry is at the bay, and all of its load must move at once. No robot can lift the heavy pieces
# alone, so they pool what they have: lift in kilograms, battery in kilowatt-hours, and grippers.
# There are no times here, so each robot joins at most one task.
name: warehouse
objective: utility
max_coalition_size: 4  # No more fit round one load.

agents:
  # `cost` is paid for each coalition that an agent joins.
  - {id: forklift, count: 2, resources: {lift: 900, battery: 6}, cost: 8}
  - {id: tug, count: 4, resources: {lift: 300, battery: 3}, cost: 3}
  - {id: picker, count: 3, resources: {lift: 40, battery: 1, grippers: 2}, cost: 2}
  - {id: crane, resources: {lift: 500, battery: 2, grippers: 1}, cost: 6}
  - {id: power-cart, resources: {battery: 12}, cost: 1}

tasks:
  # The most valuable load takes robots that could do two others between them.
  - {id: press, resources: {lift: 2200, battery: 10}, utility: 90}
  - {id: steel-coils, resources: {lift: 1100, battery: 6}, utility: 60}
  - {id: generator, resources: {lift: 1000, battery: 8}, utility: 55}

  - {id: glass, resources: {lift: 350, grippers: 1}, utility: 45}
  - {id: frozen-goods, resources: {lift: 550, battery: 14}, utility: 40}
  - {id: parcels, resources: {lift: 60, grippers: 4}, utility: 18}
  - {id: returns, resources: {grippers: 2}, utility: 6}

  # It would earn less than its robots cost.
  - {id: empty-pallets, resources: {lift: 250}, utility: 2}
