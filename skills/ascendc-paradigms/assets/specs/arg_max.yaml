op:
  category: search
  language: ascendc
  paradigms: [ArgReduce, NumericallyStable]
