format: 1
kind: bayes
variables:
  Fault: [yes, no]
  Lamp: [on, off]
  Noise: [loud, quiet]
factors:
  - scope: [Fault]
    table: [0.1, 0.9]
  - scope: [Lamp, Fault]
    rows:
      yes: [0.9, 0.1]
      no: [0.2, 0.8]
  - scope: [Noise, Fault]
    rows:
      yes: [0.7, 0.3]
      no: [0.1, 0.9]
