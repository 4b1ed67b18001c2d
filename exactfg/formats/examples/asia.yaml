# The chest clinic: tuberculosis, lung cancer and bronchitis.
# Source: Lauritzen and Spiegelhalter (1988).
format: 1
kind: bayes
variables:
  asia: [yes, no]
  tub: [yes, no]
  smoke: [yes, no]
  lung: [yes, no]
  bronc: [yes, no]
  either: [yes, no]
  xray: [yes, no]
  dysp: [yes, no]
factors:
  - scope: [asia]
    table: [0.01, 0.99]
  - scope: [tub, asia]
    rows:
      yes: [0.05, 0.95]
      no: [0.01, 0.99]
  - scope: [smoke]
    table: [0.5, 0.5]
  - scope: [lung, smoke]
    rows:
      yes: [0.1, 0.9]
      no: [0.01, 0.99]
  - scope: [bronc, smoke]
    rows:
      yes: [0.6, 0.4]
      no: [0.3, 0.7]
  - scope: [either, lung, tub]
    rows:
      yes, yes: [1, 0]
      yes, no: [1, 0]
      no, yes: [1, 0]
      no, no: [0, 1]
  - scope: [xray, either]
    rows:
      yes: [0.98, 0.02]
      no: [0.05, 0.95]
  - scope: [dysp, bronc, either]
    rows:
      yes, yes: [0.9, 0.1]
      yes, no: [0.8, 0.2]
      no, yes: [0.7, 0.3]
      no, no: [0.1, 0.9]
