# The smallest Markov network with a cycle.
# Source: a tutorial exercise on Markov random fields.
format: 1
kind: markov
variables:
  A: [0, 1]
  B: [0, 1]
  C: [0, 1]
factors:
  - scope: [A, B]
    table: [[0.9, 0.1], [0.2, 0.8]]
  - scope: [B, C]
    table: [[0.3, 0.7], [0.6, 0.4]]
  - scope: [C, A]
    table: [[0.5, 0.5], [0.4, 0.6]]
