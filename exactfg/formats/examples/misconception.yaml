# Four students study in pairs, and each may hold a misconception (1).
# Source: Koller and Friedman, Probabilistic Graphical Models, section 4.1.
format: 1
kind: markov
variables:
  A: [0, 1]
  B: [0, 1]
  C: [0, 1]
  D: [0, 1]
factors:
  - scope: [A, B]
    table: [[30, 5], [1, 10]]
  - scope: [B, C]
    table: [[100, 1], [1, 100]]
  - scope: [C, D]
    table: [[1, 100], [100, 1]]
  - scope: [D, A]
    table: [[100, 1], [1, 100]]
