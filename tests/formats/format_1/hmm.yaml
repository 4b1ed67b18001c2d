format: 1
kind: hmm
states: [hot, cold]
outputs: [1, 2, 3]
hidden: W
observed: Ice
start: 0
initial: [0.8, 0.2]
transition:
  hot: [p, 1 - p]
  cold: [0.4, 0.6]
emission:
  hot: [0.2, 0.4, 0.4]
  cold: [1/2, 1/3, 1/6]
parameters:
  p:
    value: 7/10
