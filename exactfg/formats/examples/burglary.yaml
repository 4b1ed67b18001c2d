# A burglary (B) or an earthquake (E) sets off the alarm (A), and John (J) or Mary (M) calls.
# Source: Russell and Norvig, Artificial Intelligence: A Modern Approach, after Pearl.
format: 1
kind: bayes
variables:
  B: [T, F]
  E: [T, F]
  A: [T, F]
  J: [T, F]
  M: [T, F]
factors:
  - scope: [B]
    table: [0.001, 0.999]
  - scope: [E]
    table: [0.002, 0.998]
  - scope: [A, B, E]
    rows:
      T, T: [0.95, 0.05]
      T, F: [0.94, 0.06]
      F, T: [0.29, 0.71]
      F, F: [0.001, 0.999]
  - scope: [J, A]
    rows:
      T: [0.9, 0.1]
      F: [0.05, 0.95]
  - scope: [M, A]
    rows:
      T: [0.7, 0.3]
      F: [0.01, 0.99]
