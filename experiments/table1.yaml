description: "Table 1: the seven baselines and DualCor, with a linear floor, PairFirst and TriggerLink."
dataset: ece-ccks
profile: compact
seeds: 6  # the fewest at which the Wilcoxon test can reach 0.05
models:
  - bert-softmax
  - bert-crf
  - dmbert
  - plmee
  - novel-tagging
  - casece
  - pair-linking
  - dualcor
  - linear
  - pair-first
  - trigger-link
