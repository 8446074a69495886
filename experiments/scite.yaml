description: The ten neural models on SCITE, in English.
dataset: scite
profile: compact
seeds: 3
models:
  - bert-softmax
  - bert-crf
  - dmbert
  - plmee
  - novel-tagging
  - casece
  - pair-linking
  - dualcor
  - pair-first
  - trigger-link
