description: The ten neural models on the Causal News Corpus, in English.
dataset: causal-news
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
