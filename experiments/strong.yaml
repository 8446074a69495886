description: PairFirst as an ensemble.
dataset: ece-ccks
profile: strong
seeds: 3
models:
  - pair-first
