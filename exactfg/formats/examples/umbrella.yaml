# Does it rain on each day (X1, X2, ...)? All that shows is whether the director has an umbrella (Y1, Y2, ...).
# Source: Russell and Norvig, Artificial Intelligence: A Modern Approach, the umbrella world.
format: 1
kind: hmm
states: [rain, sun]
outputs: [yes, no]
initial: [0.5, 0.5]
transition:
  rain: [0.7, 0.3]
  sun: [0.3, 0.7]
emission:
  rain: [0.9, 0.1]
  sun: [0.2, 0.8]
