# Who votes, how, and for whom. The factor graph is a tree.
# Source: Brno University of Technology, BAYa assignment 2020.
format: 1
kind: bayes
variables:
  State: [Texas, California, NewYork]
  Age: [Young, Old]
  COVID: [Negative, Positive]
  Party: [Democrats, Republicans]
  Favorite: [Biden, Trump]
  Voting: [InPerson, Postal, NotVoting]
factors:
  - scope: [State]
    table: [0.3, 0.5, 0.2]
  - scope: [Age]
    table: [0.6, 0.4]
  - scope: [COVID]
    table: [0.7, 0.3]
  - scope: [Party, State, Age]
    rows:
      Texas, Young: [0.4, 0.6]
      Texas, Old: [0.2, 0.8]
      California, Young: [0.9, 0.1]
      California, Old: [0.8, 0.2]
      NewYork, Young: [0.8, 0.2]
      NewYork, Old: [0.6, 0.4]
  - scope: [Favorite, Party]
    rows:
      Democrats: [0.95, 0.05]
      Republicans: [0.2, 0.8]
  - scope: [Voting, Party, COVID]
    rows:
      Democrats, Negative: [0.5, 0.4, 0.1]
      Democrats, Positive: [0.0, 0.9, 0.1]
      Republicans, Negative: [0.7, 0.1, 0.2]
      Republicans, Positive: [0.1, 0.4, 0.5]
