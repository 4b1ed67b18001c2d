format: 1
kind: crf
labels: [N, V]
prefix: Tag
start:
  N: 1
transition:
  N:
    V: w
  V:
    V: -inf
emission:
  N:
    dogs: 2
    no: -t
  V:
    a, b: 0.50
end:
  N: 0
  V: -1/3
parameters:
  w:
    value: -2
symbols:
  t:
    positive: true
