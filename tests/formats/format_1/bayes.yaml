format: 1
kind: bayes
variables:
  A: [a0, a1]
  B: [b0, b1, b2]
  C: [c0, c1]
factors:
- name: prior
  scope: [A]
  table: [1/3, 2/3]
- scope: [B]
  table: [0.1, 0.3, 0.6]
- scope: [C, A, B]
  rows:
    a0, b0: [0.1, 0.9]
    a0, b1: [0.2, 0.8]
    a0, b2: [0.3, 0.7]
    a1, b0: [0.4, 0.6]
    a1, b1: [0.5, 0.5]
    a1, b2: [0.6, 0.4]
