description: Every model on the bundled synthetic sample, with no download. Not a benchmark.
dataset: sample
profile: tiny
seeds: 1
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
