format: 1
kind: markov
variables:
  a, b: [yes, 01]
  晴れ: [null, 'x: y', ' ']
  alone: [only]
factors:
- scope: ['a, b', 晴れ]
  table:
  - [1 - p, 0.30, 0]
  - [t/2, s1, exp(1)]
- scope: []
  table: 7
parameters:
  p:
    value: 1/4
    range: [0, 1]
  t:
    range: [0, inf]
symbols:
  s1:
    name: \theta_{1}
  t:
    positive: true
