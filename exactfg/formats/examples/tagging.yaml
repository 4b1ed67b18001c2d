# Tags each word as a determiner (D), noun (N) or verb (V). Only its neighbours settle what "bark" is.
# Source: the weights are made up for this example. The model is that of Lafferty, McCallum and Pereira (2001).
format: 1
kind: crf
labels: [D, N, V]
start: {D: 1, N: 0.5}
transition:
  D: {N: 2, V: -1}
  N: {V: 1.5}
  V: {D: 1, N: 0.5}
emission:
  D: {the: 3}
  N: {dogs: 2, cats: 2, bark: 1, chase: 0.5}
  V: {bark: 1, chase: 2}
end: {D: -2}
